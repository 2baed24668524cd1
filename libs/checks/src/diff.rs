//! A submission's changes, as the guard's rules see them.

use super::cases::{self, Case};
use super::role::{Language, Role};

pub(crate) struct Edit {
    pub path: String,
    pub role: Role,
    /// `None` where the file does not exist. A file that no rule reads is empty here.
    pub before: Option<String>,
    pub after: Option<String>,
    pub tests_before: Vec<Case>,
    pub tests_after: Vec<Case>,
    /// Whether the card's `may_change_tests` covers the path.
    pub declared: bool,
}

impl Edit {
    pub(crate) fn new(
        path: String,
        before: Option<String>,
        after: Option<String>,
        declared: bool,
    ) -> Self {
        Self {
            role: Role::of(&path),
            tests_before: cases::find(&path, before.as_deref().unwrap_or_default()),
            tests_after: cases::find(&path, after.as_deref().unwrap_or_default()),
            path,
            before,
            after,
            declared,
        }
    }

    pub(crate) fn is_new(&self) -> bool {
        self.before.is_none()
    }

    pub(crate) fn language(&self) -> Option<Language> {
        Language::of(&self.path)
    }

    pub(crate) fn text_before(&self) -> &str {
        self.before.as_deref().unwrap_or_default()
    }

    pub(crate) fn text_after(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }

    pub(crate) fn had(&self, name: &str) -> bool {
        self.tests_before.iter().any(|test| test.name == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.tests_after.iter().any(|test| test.name == name)
    }

    /// Whether some test of the base reads differently now, or left the file.
    pub(crate) fn touches(&self, test: &Case) -> bool {
        !self.tests_after.iter().any(|now| now.reads_like(test))
    }
}

/// The file that now holds a test of `from`: the same file, or one that the test moved to.
pub(crate) fn home_of<'a>(test: &Case, from: &'a Edit, edits: &'a [Edit]) -> Option<&'a Edit> {
    if from.has(&test.name) {
        return Some(from);
    }
    let gained = |edit: &&Edit| {
        edit.language() == from.language() && edit.has(&test.name) && !edit.had(&test.name)
    };
    // Several files may gain a test of a common name; an unchanged body tells which is meant.
    let homes = edits.iter().filter(gained);
    homes.min_by_key(|home| home.touches(test))
}
