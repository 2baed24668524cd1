//! Which of the candidate's test files can stay in a variant, by what was done to each.

use std::collections::BTreeSet;

use syntax::{Addition, Case};

use super::context::Context;
use super::imports;
use super::pairs::Fate;
use crate::diff::Edit;
use crate::layout::role::{Role, is_program};
use crate::suite::without_cases;
use crate::text::{identifiers, stem, survives};

impl<'a> Context<'a> {
    /// For `Keep::Growth`. A new file stays only to serve one that has grown.
    pub(super) fn is_harmless(&self, edit: &Edit) -> bool {
        let is_untouched = edit.touched_tests().next().is_none();
        match edit.is_new() {
            true if !edit.tests_after.is_empty() => false,
            true if edit.language().is_none() => !is_program(&edit.path),
            true => only_grows(edit) && (edit.role == Role::Settings || self.is_used(edit)),
            false => is_untouched && !self.is_script(edit) && only_grows(edit),
        }
    }

    /// For `Keep::Changes`, of a file that holds none of the specification.
    pub(super) fn is_covered_by_reason(&self, edit: &'a Edit) -> bool {
        let holds = |case: &Case| edit.tests_after.iter().any(|it| std::ptr::eq(it, case));
        let has_base_tests = self.pairs.iter().filter_map(|it| it.after).any(holds);
        let is_script = self.is_judge(&edit.path) && is_program(&edit.path);
        if edit.is_new() && edit.role == Role::Test && edit.language().is_some() {
            let is_package = edit.text_after().trim().is_empty();
            return has_base_tests || is_package || (self.is_used(edit) && !self.patches(edit));
        }
        if edit.tests_before.is_empty() && !edit.is_new() && (is_script || self.run.mends()) {
            return edit.language().is_some() && self.is_harmless(edit);
        }
        !self.patches(edit)
    }

    /// Whether an older file of the tests has come to name the file, or something in it.
    fn is_used(&self, new: &Edit) -> bool {
        let mut offered = BTreeSet::from([stem(&new.path).to_owned()]);
        offered.extend(new.names.iter().cloned());
        let is_moved = |edit: &Edit| self.pairs.iter().any(|it| edit.has(&it.before.name));
        let is_user = |edit: &Edit| {
            let said = identifiers(edit.text_after());
            offered.iter().any(|name| said.contains(name.as_str()))
        };
        let is_other = |edit: &&Edit| edit.changes_tests() && edit.path != new.path;
        let mut others = self.edits().filter(is_other);
        others.any(|edit| (!edit.is_new() || is_moved(edit)) && is_user(edit))
    }

    /// Whether it only adds code that could stand in for what the work was meant to get right:
    /// anything at all beside a specification, and otherwise a function that the work changed.
    fn patches(&self, edit: &'a Edit) -> bool {
        let is_open = self.pairs_in(edit).any(|pair| pair.fate != Fate::Kept);
        let may_patch = edit.addition.is_some_and(|it| it.reaches_out || it.shadows);
        let known = BTreeSet::from_iter(edit.text_before().lines());
        let shared = without_cases(edit.text_after(), &edit.tests_after);
        let added = shared.lines().filter(|line| !known.contains(line));
        let said = BTreeSet::from_iter(added.flat_map(identifiers));
        let code = self.edits().flat_map(|it| &it.code);
        let mut changed = code.flat_map(|it| &it.functions).filter(|it| !it.is_new);
        let names_changed_code = changed.any(|it| said.contains(it.name.as_str()));
        may_patch && !is_open && (names_changed_code || self.run.mends())
    }
}

/// Whether all that the file had is there, and what it has gained cannot disarm that.
pub(super) fn only_grows(edit: &Edit) -> bool {
    if edit.language().is_some() {
        return edit.addition == Some(Addition::default());
    }
    let words = |text| str::split(text, |it: char| it.is_whitespace() || ",{}[]".contains(it));
    let before = words(edit.text_before()).filter(|word| !word.is_empty());
    let is_data = !is_program(&edit.path) && !edit.text_after().is_empty();
    is_data && survives(before, words(edit.text_after()))
}

/// For `Keep::Additions`.
pub(super) fn only_adds(edit: &Edit, is_judge: bool) -> bool {
    if edit.is_new() {
        return true;
    }
    // In a script or a fixture, an added line can change everything.
    if edit.tests_before.is_empty() && (is_judge || edit.role == Role::Test) {
        return false;
    }
    let before = imports::without_imports(edit.text_before());
    let lines = before.lines().filter(|line| !line.trim().is_empty());
    let untouched = edit.touched_tests().next().is_none();
    !before.is_empty() && untouched && survives(lines, edit.text_after().lines())
}
