//! Finds what fails without the change, and asks the same tests about each fault.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use super::faults::Fault;
use super::rules::{Notice, Witness};
use crate::checkout::{Care, Checkout, Command};
use crate::diff::Edit;
use crate::focus::{Focus, write};
use crate::layout::role::{Role, is_lock};
use crate::results::{State, Test};
use crate::suite::{Suite, TestFile};
use crate::trial::Trial;
use crate::work::{Run, Work};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Width {
    Narrow,
    Whole,
}

/// One check, ready to be tried on faults.
pub(super) struct Bench<'a> {
    work: &'a Work<'a>,
    run: &'a Run<'a>,
    /// The relevant tests, and the candidate with only those.
    narrowed: Option<(Focus, String)>,
    /// Those tests on the work as it is.
    control: Trial,
    pub witnesses: Vec<Witness>,
    pub flaky: BTreeSet<String>,
}

impl<'a> Bench<'a> {
    pub(super) async fn set_up(
        checkout: &Checkout<'_>,
        work: &'a Work<'a>,
        run: &'a Run<'a>,
    ) -> Result<Self> {
        let mut bench = Self {
            work,
            run,
            narrowed: None,
            control: run.now.clone(),
            witnesses: Vec::new(),
            flaky: run.flaky.clone(),
        };
        if run.now.tests().is_some() {
            bench.narrow(checkout).await?;
        }
        if work.edits.iter().any(Edit::changes_tests)
            || run.gained().next().is_some()
            || !run.base.is_green()
            || run.command.is_number
        {
            // New tests may need new dependencies, which in turn may need the new code.
            let has_code = work.edits.iter().any(|edit| edit.code.is_some());
            let mut before = bench.without_the_change(checkout, has_code).await?;
            if before.failed_setup.is_some() && has_code {
                before = bench.without_the_change(checkout, false).await?;
            }
            bench.find_witnesses(&before);
        }
        Ok(bench)
    }

    pub(super) fn is_narrowed(&self) -> bool {
        self.narrowed.is_some()
    }

    /// A fault may well make the tests hang.
    fn care(&self) -> Care {
        Care::Quick(Duration::from_secs(10) + self.run.now.output.elapsed * 3)
    }

    /// The narrowed suite is used only if every test that could be a witness passes in it.
    async fn narrow(&mut self, checkout: &Checkout<'_>) -> Result<()> {
        let (run, candidate) = (self.run, self.work.submission.candidate);
        let focus = self.work.focus_in(run);
        let suite = Suite::read(checkout.store, candidate).await?;
        let edits = focus.edits(&suite);
        if edits.is_empty() || !suite.files.iter().any(|file| focus.wants_some_of(file)) {
            return Ok(());
        }
        let commit = checkout.store.overlay(candidate, &edits).await?;
        let (care, command) = (self.care(), run.narrow_command());
        let control = checkout.run_with(care, &commit, command).await?;
        let names = BTreeSet::from_iter(self.passing(&control).map(|test| &test.name));
        let is_there = |test: &Test| names.contains(&test.name) || self.flaky.contains(&test.id);
        let has_all = run.gained().all(is_there);
        if has_all && control.tests().is_some() && control.red().is_subset(&run.may_fail()) {
            (self.narrowed, self.control) = (Some((focus, commit)), control);
        } else if !control.disagreements(&run.now).is_empty() {
            // Either those tests need the others, or they are flaky.
            let again = checkout.run_with(care, candidate, run.command).await?;
            self.flaky.extend(again.disagreements(&run.now));
        }
        Ok(())
    }

    fn passing<'t>(&'t self, trial: &'t Trial) -> impl Iterator<Item = &'t Test> {
        let tests = trial.all();
        tests.filter(|test| test.state == State::Passed && !self.flaky.contains(&test.id))
    }

    fn start(&self, width: Width) -> (&str, Option<&Focus>, Command<'_>) {
        match self.narrowed.as_ref().filter(|_| width == Width::Narrow) {
            Some((focus, commit)) => (commit, Some(focus), self.run.narrow_command()),
            None => (self.work.submission.candidate, None, self.run.command),
        }
    }

    /// The base's product with the candidate's tests.
    async fn without_the_change(
        &self,
        checkout: &Checkout<'_>,
        keeps_manifests: bool,
    ) -> Result<Trial> {
        let (commit, focus, command) = self.start(Width::Narrow);
        let edits = &self.work.edits;
        let goes_back = |edit: &&Edit| match edit.role {
            Role::Source => !(keeps_manifests && is_lock(&edit.path)),
            Role::Manifest | Role::Launcher => !keeps_manifests,
            Role::Test | Role::Settings => false,
        };
        let mut back = Vec::new();
        for edit in edits.iter().filter(goes_back) {
            let (path, from) = (edit.path.clone(), self.work.submission.tip.to_owned());
            let has_inline_tests = edit.inline.is_some() && !edit.is_new() && edit.after.is_some();
            back.push(match has_inline_tests {
                true => narrowed(focus, &path, with_new_tests(edit)).await?,
                false => repo::Edit::Restore { path, from },
            });
        }
        let commit = checkout.store.overlay(commit, &back).await?;
        checkout.run_with(self.care(), &commit, command).await
    }

    fn find_witnesses(&mut self, before: &Trial) {
        let (base, edits) = (&self.run.base, &self.work.edits);
        if before.failed_setup.is_some() {
            return;
        }
        // The same test on the same code has now both failed and passed.
        if !edits.iter().any(Edit::changes_tests) {
            self.flaky.extend(base.disagreements(before));
        }
        let fresh = Vec::from_iter(edits.iter().flat_map(Edit::fresh_tests));
        let is_in_new_code = |test: &Test, edit: &Edit| {
            let functions = edit.code.iter().flat_map(|it| &it.functions);
            let mut new = functions.filter(|it| it.is_new);
            let is_new_file = edit.is_new() && edit.role == Role::Source;
            new.any(|it| Test::name_of_example(&it.name) == test.name)
                || (is_new_file && edit.fresh_tests().any(|it| test.is_named(&it.name)))
        };
        let witness = |test: &Test| {
            let state = before.state(&test.id);
            let is_fresh = fresh.iter().any(|case| test.is_named(&case.name))
                || (!base.passed(&test.id) && !test.is_example());
            let fails = match state {
                Some(State::Failed | State::Unloaded) => true,
                Some(State::Passed | State::Skipped) => false,
                None if is_fresh && before.failed_to_load() => true,
                None => edits.iter().any(|edit| is_in_new_code(test, edit)),
            };
            fails.then(|| Witness {
                name: test.id.clone(),
                ran_and_failed: state == Some(State::Failed),
                is_whole_check: false,
            })
        };
        let mut witnesses = Vec::from_iter(self.passing(&self.control).filter_map(witness));

        let has_no_names = self.control.tests().is_none() || before.red().is_empty();
        if witnesses.is_empty() && has_no_names && self.holds(&self.control) && !self.holds(before)
        {
            witnesses.push(Witness {
                name: self.run.title(),
                ran_and_failed: false,
                is_whole_check: true,
            });
        }
        self.witnesses = witnesses;
    }

    fn holds(&self, trial: &Trial) -> bool {
        self.run.observe(trial).passed()
    }

    pub(super) async fn try_fault(
        &self,
        checkout: &Checkout<'_>,
        fault: &Fault<'_>,
        width: Width,
    ) -> Result<Notice> {
        let (commit, focus, command) = self.start(width);
        let text = fault.mutant.apply(fault.edit.text_after());
        let broken = narrowed(focus, &fault.edit.path, text).await?;
        let commit = checkout.store.overlay(commit, &[broken]).await?;
        let trial = checkout.run_with(self.care(), &commit, command).await?;
        let control = focus.map_or(&self.run.now, |_| &self.control);
        let mut failed = Vec::from_iter(self.passing(control).map(|test| &test.id));
        failed.retain(|id| trial.red_contains(id));
        let is_malformed = trial.did_not_compile() || trial.output.text.contains("SyntaxError");
        let by_exit_code =
            control.tests().is_none() || self.witnesses.iter().any(|it| it.is_whole_check);
        let check_fails = by_exit_code && !self.holds(&trial);
        let is_witness =
            |it: &Witness| failed.contains(&&it.name) || (it.is_whole_check && check_fails);
        let stops_tests = trial.failed_to_load() && !control.failed_to_load();
        let asks_nothing = is_malformed && !trial.succeeded() && failed.is_empty();
        Ok(if trial.failed_setup.is_some() || asks_nothing {
            Notice::Unviable
        } else if self.witnesses.iter().any(is_witness) {
            Notice::ByWitness
        } else if !failed.is_empty() || check_fails || stops_tests {
            Notice::ByOthers
        } else {
            Notice::Survived
        })
    }
}

/// Writes a source file, with only the wanted ones among the tests in it.
async fn narrowed(focus: Option<&Focus>, path: &str, text: String) -> Result<repo::Edit> {
    match focus {
        Some(focus) => Ok(write(
            path,
            focus.silenced(&TestFile::parse(path, text).await?),
        )),
        None => Ok(write(path, text)),
    }
}

/// The old code of a file, with the new file's tests in place of its own.
fn with_new_tests(edit: &Edit) -> String {
    let [before, after] = &edit.sections;
    let mut text = edit.text_before().to_owned();
    for section in before.iter().rev() {
        text.replace_range(section.clone(), "");
    }
    for section in after {
        text += &format!("\n{}\n", &edit.text_after()[section.clone()]);
    }
    text
}
