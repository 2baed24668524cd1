//! The file system as a command sees it, whichever backend enforces that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Where two rules name one path, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    HiddenFile,
    HiddenFolder,
    Write,
}

impl Access {
    pub(crate) fn is_visible(self) -> bool {
        matches!(self, Self::Read | Self::Write)
    }
}

/// The deepest rule above a path decides, and a path under no rule is invisible.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// By real path. The order puts a folder before all that is in it.
    pub(crate) rules: BTreeMap<PathBuf, Access>,
    /// The symbolic links on the way to those paths, with their targets.
    pub(crate) links: BTreeMap<PathBuf, PathBuf>,
}

impl Layout {
    pub(crate) fn add(&mut self, path: PathBuf, access: Access) {
        let rule = self.rules.entry(path).or_insert(access);
        *rule = access.max(*rule);
    }

    pub(crate) fn shows(&self, path: &Path) -> bool {
        let deepest = path.ancestors().find_map(|it| self.rules.get(it));
        deepest.is_some_and(|access| access.is_visible())
    }

    pub(crate) fn shows_parent_of(&self, path: &Path) -> bool {
        path.parent().is_some_and(|parent| self.shows(parent))
    }

    #[cfg(test)]
    pub(crate) fn of(rules: &[(&str, Access)]) -> Self {
        let mut layout = Self::default();
        for (path, access) in rules {
            layout.add(path.into(), *access);
        }
        layout
    }
}
