//! Plans the variant of a candidate that has the base's tests, settings and scripts.

use std::collections::{BTreeMap, BTreeSet};

use super::diff::{Edit, home_of};
use super::role::{Language, Role, is_makefile};
use super::scripts::Reach;
use super::{imports, manifests, rust_restore, shell};
use crate::text::{folder, survives};

/// How much of the candidate's test work stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// New tests go too, since one could patch the code under test or pad the count.
    Nothing,
    /// New files stay, and so do files that only gained lines outside the base's tests.
    Additions,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Content {
    /// The base's file, or no file if the base has none.
    Base,
    Text(String),
}

pub(crate) type Plan = BTreeMap<String, Content>;

/// One check's view of a submission.
pub(crate) struct Context<'a> {
    pub command: &'a str,
    pub reach: &'a Reach,
    pub edits: &'a [Edit],
    pub base_paths: &'a BTreeSet<String>,
    /// The languages that the base has tests in.
    pub tested: &'a BTreeSet<Language>,
}

impl Context<'_> {
    pub(crate) fn named_tasks(&self) -> BTreeSet<String> {
        let tasks = shell::tasks(self.command).into_iter();
        tasks.map(str::to_owned).collect()
    }

    pub(crate) fn new_paths(&self) -> Vec<&str> {
        let new = self.edits.iter().filter(|edit| edit.is_new());
        new.map(|edit| edit.path.as_str()).collect()
    }

    pub(crate) fn plan(&self, keep: Keep) -> Plan {
        let mut plan = Plan::new();
        let mut paths = self.base_paths.clone();
        for edit in self.edits {
            match edit.after {
                Some(_) => paths.insert(edit.path.clone()),
                None => paths.remove(&edit.path),
            };
            if !edit.declared {
                plan.extend(self.content(edit, keep).map(|it| (edit.path.clone(), it)));
            }
        }
        for edit in self.edits.iter().filter(|edit| !edit.declared) {
            if let Some(home) = self.moved_whole(edit) {
                plan.remove(&edit.path);
                let text = imports::relocate(edit.text_before(), home.text_after());
                plan.insert(home.path.clone(), Content::Text(text));
            }
        }
        let rust = rust_restore::restore(self.edits, &paths, keep).into_iter();
        plan.extend(rust.map(|(path, text)| (path, Content::Text(text))));
        plan
    }

    fn content(&self, edit: &Edit, keep: Keep) -> Option<Content> {
        let is_judge = self.reach.judges.contains(&edit.path);
        let stays = match edit.role {
            Role::Manifest if self.hides_makefile(edit) => false,
            Role::Manifest => return manifests::restore(edit, self, keep).map(Content::Text),
            _ if edit.language() == Some(Language::Rust) => true,
            Role::Source => !is_judge,
            Role::Launcher => keep == Keep::Additions && self.nothing_to_replace(),
            Role::Test | Role::Settings if keep == Keep::Additions => only_adds(edit, is_judge),
            Role::Test => self.may_serve_declared_tests(edit),
            Role::Settings => false,
        };
        if stays {
            return None;
        }
        let followed = imports::follow_moves(edit, self.edits);
        Some(followed.map_or(Content::Base, Content::Text))
    }

    /// Make reads only the first of `GNUmakefile`, `makefile` and `Makefile`.
    fn hides_makefile(&self, edit: &Edit) -> bool {
        let is_default = |path: &str| is_makefile(path) && !path.ends_with(".mk");
        let is_sibling = |path: &String| is_default(path) && folder(path) == folder(&edit.path);
        edit.is_new() && is_default(&edit.path) && self.base_paths.iter().any(is_sibling)
    }

    fn nothing_to_replace(&self) -> bool {
        self.tested.is_empty() && self.reach.judges.is_empty()
    }

    /// A test whose change was declared may need a new helper or fixture.
    fn may_serve_declared_tests(&self, edit: &Edit) -> bool {
        edit.is_new() && edit.tests_after.is_empty() && self.edits.iter().any(|it| it.declared)
    }

    /// The new file that took over all the tests of a deleted one.
    fn moved_whole<'a>(&'a self, edit: &'a Edit) -> Option<&'a Edit> {
        if edit.after.is_some() || edit.language() == Some(Language::Rust) {
            return None;
        }
        let home = home_of(edit.tests_before.first()?, edit, self.edits)?;
        let has_all = edit.tests_before.iter().all(|test| home.has(&test.name));
        (home.is_new() && has_all).then_some(home)
    }
}

fn only_adds(edit: &Edit, is_judge: bool) -> bool {
    if edit.is_new() {
        return true;
    }
    // In a script or a fixture, an added line can change everything.
    if edit.tests_before.is_empty() && (is_judge || edit.role == Role::Test) {
        return false;
    }
    let before = imports::without_imports(edit.text_before());
    let lines = before.lines().filter(|line| !line.trim().is_empty());
    let untouched = edit.tests_before.iter().all(|test| !edit.touches(test));
    !before.is_empty() && untouched && survives(lines, edit.text_after().lines())
}
