//! Runs a reviewer's test against the work.

use anyhow::Result;
use proto::Check;

use crate::checkout::{Care, Command};
use crate::focus::{Focus, write};
use crate::layout::commands::runs_nothing;
use crate::layout::role::{is_test_file, may_hold_tests};
use crate::observe::{Examiner, Records};
use crate::results::State;
use crate::suite::{Suite, TestFile};
use crate::toolchain::read_text;

#[derive(Debug, PartialEq)]
pub enum Reproduction {
    /// The test ran and failed, with this output.
    Fails(String),
    Passes,
    /// Why it shows nothing either way.
    DidNotRun(String),
}

impl<R: Records + Sync> Examiner<'_, R> {
    /// `test` goes at the end of the file at `path`, which may be new. The checks have passed on
    /// `candidate`.
    pub async fn reproduce(
        &self,
        candidate: &str,
        checks: &[Check],
        path: &str,
        test: &str,
    ) -> Result<Reproduction> {
        let path = path.trim().trim_start_matches("./");
        let leaves = |part| matches!(part, "" | "." | ".." | ".git");
        let is_inside = !path.split('/').any(leaves) && !path.contains(char::is_control);
        if !is_inside || !(is_test_file(path) || may_hold_tests(path)) {
            let why = format!("{path:?} is not the path of a test file");
            return Ok(Reproduction::DidNotRun(why));
        }
        let old = read_text(self.store, candidate, path).await?;
        // A whole Go or JavaScript file cannot follow another.
        let mut lines = old.iter().flat_map(|it| it.lines());
        let first_line = lines.find(|it| !it.trim().is_empty());
        let is_whole_file = first_line.is_some_and(|it| test.starts_with(it));
        let text = match &old {
            Some(old) if !is_whole_file => format!("{old}\n\n{test}\n"),
            _ => format!("{test}\n"),
        };
        let known = TestFile::parse(path, old.unwrap_or_default()).await?.cases;
        let mut added = TestFile::parse(path, text.clone()).await?.cases;
        added.retain(|case| !known.iter().any(|it| it.does_the_same_as(case)));
        let mut commit = self.store.overlay(candidate, &[write(path, text)]).await?;
        if !added.is_empty() {
            let focus = Focus::default().with_names(added.iter().map(|case| case.name.clone()));
            let edits = focus.edits(&Suite::read(self.store, &commit).await?);
            commit = self.store.overlay(&commit, &edits).await?;
        }

        let mut checkout = self.checkout();
        let mut outcome = Reproduction::DidNotRun("no check runs it".to_owned());
        for command in checks.iter().filter_map(Command::of) {
            if command.is_number || runs_nothing(command.line) {
                continue;
            }
            let trial = checkout.run_with(Care::TestsOnly, &commit, command).await?;

            let states = match &trial.results {
                Some(results) if !added.is_empty() => {
                    let tests = added.iter().flat_map(|case| results.of_case(path, case));
                    Vec::from_iter(tests.map(|test| test.state))
                }
                _ if trial.succeeded() => vec![State::Passed],
                Some(_) => {
                    let before = checkout.recall(candidate, command).await?.red();
                    let is_new = !trial.red().is_subset(&before) && !trial.failed_to_load();
                    Vec::from_iter(is_new.then_some(State::Failed))
                }
                None => Vec::from_iter((!trial.did_not_compile()).then_some(State::Failed)),
            };
            if states.contains(&State::Failed) {
                return Ok(Reproduction::Fails(trial.excerpt()));
            } else if states.contains(&State::Passed) {
                outcome = Reproduction::Passes;
            } else if trial.failed_to_load() && outcome != Reproduction::Passes {
                outcome = Reproduction::DidNotRun("it does not load".to_owned());
            }
        }
        Ok(outcome)
    }
}
