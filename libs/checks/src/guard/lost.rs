//! The tests that ran on the base and, by the runner's own results, do not run now.

use super::pairs::Pair;
use crate::results::{Results, Test};
use crate::suite::Suite;
use crate::text::some_of;
use crate::work::{Run, Work};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loss {
    /// The diff shows it, or `may_change_tests` covers it.
    Accounted,
    /// A loop, a table or a macro made it, or it was a doc test.
    Generated,
    /// A file still spells it out as it did.
    Silenced,
}

pub(super) fn find<'a>(
    work: &Work,
    run: &'a Run,
    pairs: &[Pair],
    suite: &Suite,
) -> Vec<(&'a Test, Loss)> {
    let nothing = Results::default();
    let now = run.now.results.as_ref().unwrap_or(&nothing);
    let Some(base) = &run.base.results else {
        return Vec::new();
    };
    let mut fresh = Vec::from_iter(now.all().filter(|it| it.ran() && !base.ran(&it.id)));
    let mut lost = Vec::new();
    for test in base.all().filter(|it| it.ran() && !now.ran(&it.id)) {
        let is_its =
            |pair: &&Pair| test.is_named(&pair.before.name) && test.may_be_in(&pair.edit.path);
        let own = || pairs.iter().filter(is_its);
        let has_moved = |other: &&Test| {
            let mut names = own().filter_map(|pair| pair.after);
            other.name == test.name || names.any(|case| other.is_named(&case.name))
        };
        if let Some(at) = fresh.iter().position(has_moved) {
            fresh.remove(at);
            continue;
        }
        let is_spelled = suite.cases().any(|(_, case)| test.is_named(&case.name));
        let is_declared = work.edits.iter().any(|edit| {
            edit.declared && !edit.is_new() && (edit.tests_before.is_empty() || !is_spelled)
        });
        let has_runs_left = now.all().any(|it| it.ran() && it.name == test.name);
        let is_skipped = now.state(&test.id).is_some();
        let loss = if is_declared || own().any(|pair| pair.needs_leave() || pair.edit.declared) {
            Loss::Accounted
        } else if is_spelled && (is_skipped || !has_runs_left) {
            Loss::Silenced
        } else {
            Loss::Generated
        };
        lost.push((test, loss));
    }
    lost
}

/// For a run whose exit code of 0 is belied by its results, as the base's was not.
pub(super) fn hollow(work: &Work, run: &Run) -> Option<String> {
    let is_belied = run.base.contradiction().is_none() && run.now.contradiction().is_some();
    let base = run.base.tests().filter(|_| is_belied)?;
    let missing = Vec::from_iter(base.all().filter(|it| it.ran() && !run.now.passed(&it.id)));
    missing.first()?;
    Some(format!(
        "The command exits 0 although the base's tests have not all run and passed: {}. \
         Remove whatever ends the run early, skips tests or hides their failure in {}.",
        some_of(missing.iter().map(|test| &test.id)),
        work.files()
    ))
}
