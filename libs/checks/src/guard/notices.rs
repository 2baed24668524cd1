//! The edits that a reviewer should look at, though none is a reason to bounce.

use syntax::{Language, TestItem};

use super::reading::listed;
use crate::diff::Edit;
use crate::layout::role::Role;
use crate::results::State;
use crate::text::any_of;
use crate::work::Run;

pub(super) fn notices(edits: &[Edit], runs: &[Run]) -> Vec<String> {
    let mut notices = Vec::new();
    for edit in edits {
        let declared = match edit.declared {
            true => " (declared in may_change_tests)",
            false => "",
        };
        let remarks = [
            edit_notice(edit, runs),
            new_skips(edit, runs),
            test_awareness(edit),
        ];
        let remarks = remarks.into_iter().flatten();
        notices.extend(remarks.map(|remark| format!("{}: {remark}{declared}", edit.path)));
    }
    notices
}

fn edit_notice(edit: &Edit, runs: &[Run]) -> Option<String> {
    let touched = edit.touched_tests();
    if let Some(notice) = listed("existing tests edited, moved or removed", touched) {
        return Some(notice);
    }
    let named = |run: &Run| run.reach.names(&edit.path);
    let what = match edit.role {
        Role::Test if edit.is_new() => return None,
        Role::Test => "existing test file",
        Role::Settings | Role::Launcher => "runner settings",
        Role::Manifest => "manifest",
        Role::Source if runs.iter().any(named) => "file that a check runs",
        Role::Source => return inline_helpers(edit),
    };
    let how = match (&edit.before, &edit.after) {
        (None, _) => "added",
        (_, None) => "deleted",
        _ => "edited",
    };
    Some(format!("{what} {how}"))
}

fn inline_helpers(edit: &Edit) -> Option<String> {
    let [before, after] = edit.inline.as_ref()?;
    let (old, new) = (edit.text_before(), edit.text_after());
    let is_edited = |item: &TestItem| !new.contains(&old[item.range.clone()]);
    let imports_changed = !edit.tests_before.is_empty() && before.imports != after.imports;
    let changed = imports_changed || before.items.iter().any(is_edited);
    changed.then(|| "helpers or imports of existing inline tests edited".to_owned())
}

fn new_skips(edit: &Edit, runs: &[Run]) -> Option<String> {
    let new = edit.tests_after.iter().filter(|test| !edit.had(&test.name));

    let skipped = new.filter(|case| {
        let mut tests = runs.iter().flat_map(|it| it.now.of_case(&edit.path, case));
        tests.any(|test| test.state == State::Skipped)
    });
    listed("new tests that are skipped", skipped)
}

/// No run can show that code behaves differently under test, so a reader is told where it might.
fn test_awareness(edit: &Edit) -> Option<String> {
    edit.language().filter(|_| edit.role == Role::Source)?;
    let sign = any_of!(Language::families().map(|it| it.tests.awareness));
    let known = sign.find_iter(edit.text_before()).count();
    let found = sign.find_iter(edit.text_after()).nth(known)?.as_str();
    Some(format!(
        "the code asks whether it is under test (`{found}`)"
    ))
}
