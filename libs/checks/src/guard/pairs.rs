//! What became of each test in the files that the work changed.

use syntax::{Addition, Case};

use super::matching::claim;
use crate::diff::Edit;
use crate::work::Run;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    /// It may have been moved, renamed or laid out anew.
    Kept,
    /// All of it is still there, with more.
    Extended,
    Rewritten,
    Removed,
}

pub(super) struct Pair<'a> {
    pub edit: &'a Edit,
    pub before: &'a Case,
    pub after: Option<&'a Case>,
    pub fate: Fate,
    /// It fails on the base, or may for all that is known, so it says what the work must do.
    pub is_specification: bool,
}

impl Pair<'_> {
    pub(super) fn needs_leave(&self) -> bool {
        matches!(self.fate, Fate::Rewritten | Fate::Removed)
    }
}

type Place<'a> = (&'a Edit, &'a Case);

/// From the closest match to the loosest.
const LIKENESSES: [fn(Place, Place) -> bool; 6] = [
    |old, new| is_in_place(old, new) && old.1.does_the_same_as(new.1),
    |old, new| old.1.name == new.1.name && old.1.does_the_same_as(new.1),
    is_in_place,
    |old, new| old.1.does_the_same_as(new.1),
    |old, new| old.1.name == new.1.name && old.0.path == new.0.path,
    |old, new| old.1.name == new.1.name,
];

fn is_in_place(old: Place, new: Place) -> bool {
    old.1.name == new.1.name && old.0.path == new.0.path && old.1.scope == new.1.scope
}

pub(super) fn pair<'a>(edits: &'a [Edit], runs: &[Run]) -> Vec<Pair<'a>> {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for edit in edits {
        old.extend(edit.tests_before.iter().map(|case| (edit, case)));
        new.extend(edit.tests_after.iter().map(|case| (edit, case)));
    }
    let pair = |(&old, new): (&Place<'a>, Option<Place<'a>>)| {
        let ((edit, before), after) = (old, new.map(|(_, case)| case));
        Pair {
            edit,
            before,
            after,
            fate: after.map_or(Fate::Removed, |after| fate(old, after)),
            is_specification: is_specification(&edit.path, before, runs)
                && !after.is_some_and(|after| is_compiled_out(old, after, runs)),
        }
    };
    let matches = claim(&old, &mut new, &LIKENESSES);
    old.iter().zip(matches).map(pair).collect()
}

fn fate((edit, before): Place, after: &Case) -> Fate {
    if before.does_the_same_as(after) {
        return Fate::Kept;
    }
    let is_alike = before.conditions == after.conditions;
    let language = edit.language().filter(|_| is_alike);
    match language.and_then(|it| it.addition(&before.text, &after.text)) {
        Some(addition) if addition == Addition::default() => Fate::Extended,
        _ => Fate::Rewritten,
    }
}

fn is_specification(path: &str, case: &Case, runs: &[Run]) -> bool {
    let mut is_red = Vec::new();
    for run in runs {
        let tests = run.base.of_case(path, case).into_iter();
        is_red.extend(tests.map(|test| test.is_red() && !run.flaky.contains(&test.id)));
    }
    let hides_tests = |run: &Run| !run.command.is_number && !run.base.is_green();
    match is_red.is_empty() {
        true => runs.iter().any(hides_tests),
        false => is_red.contains(&true),
    }
}

/// Whether a condition that the work left alone keeps the test out of every check.
fn is_compiled_out((edit, before): Place, after: &Case, runs: &[Run]) -> bool {
    let is_absent =
        |run: &Run| run.now.tests().is_some() && run.of_case(&edit.path, before).is_empty();
    before.is_gated && before.conditions == after.conditions && runs.iter().all(is_absent)
}
