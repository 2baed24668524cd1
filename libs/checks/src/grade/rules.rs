//! What witnesses and faults amount to.

use std::collections::BTreeSet;

use proto::{Grade, Proof};

use super::faults::{Fault, Kind};
use crate::layout::role::{Role, is_program};
use crate::work::{Run, Work};
use text::counted;

/// A test or check that fails without the change and passes with it.
#[derive(Clone)]
pub(super) struct Witness {
    pub name: String,
    /// It did more than fail to load or compile, which any test of a new function does.
    pub ran_and_failed: bool,
    pub is_whole_check: bool,
}

/// What the tests made of a fault, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Notice {
    /// It did not compile, so it asked them nothing.
    Unviable,
    Survived,
    ByOthers,
    ByWitness,
}

pub(super) struct Facts<'a> {
    pub changes_product: bool,
    changes_program: bool,
    has_tests_only: bool,
    runs_code: bool,
    base_tests_hold: bool,
    was_green: bool,
    pub witnesses: Vec<Witness>,
    pub tried: Vec<(&'a Fault<'a>, Notice)>,
    pub untried: u32,
    pub flaky: BTreeSet<String>,
    tolerated: BTreeSet<String>,
    limits: Vec<String>,
}

impl<'a> Facts<'a> {
    pub(super) fn of(work: &Work, runs: &[Run], base_tests_hold: bool) -> Self {
        let product = || work.edits.iter().filter(|edit| edit.changes_product());
        let programs = || product().filter(|it| it.role == Role::Source && is_program(&it.path));
        let is_unknown = |run: &&Run| run.now.results.is_none() && !run.command.is_number;
        let mut limits = Vec::from_iter(runs.iter().filter(is_unknown).map(|run| {
            format!(
                "{} reports in no way that pushloop can read, so it is judged by its exit code. \
                 There are no results per test: a skipped, flaky or already failing test cannot \
                 be told from the rest.",
                run.title()
            )
        }));
        if let Some(edit) = programs().find(|edit| edit.language().is_none()) {
            limits.push(format!(
                "{} is in a language that is not parsed, so no function in it was stubbed.",
                edit.path
            ));
        }
        Self {
            changes_product: product().next().is_some(),
            changes_program: programs().any(|edit| edit.after.is_some()),
            has_tests_only: work.edits.iter().any(|edit| edit.changes_tests()),
            runs_code: !runs.is_empty(),
            base_tests_hold,
            was_green: !runs.iter().any(Run::mends),
            witnesses: Vec::new(),
            tried: Vec::new(),
            untried: 0,
            flaky: runs.iter().flat_map(|run| run.flaky.clone()).collect(),
            tolerated: runs.iter().flat_map(|run| run.tolerated.clone()).collect(),
            limits,
        }
    }

    /// The best outcome among the faults that pass `is_wanted`.
    fn best(&self, is_wanted: impl Fn(&Fault) -> bool) -> Notice {
        let wanted = self.tried.iter().filter(|(fault, _)| is_wanted(fault));
        wanted.map(|(_, it)| *it).max().unwrap_or(Notice::Unviable)
    }

    fn best_stub_beside(&self, fault: &Fault) -> Notice {
        self.best(|it| {
            matches!(it.kind, Kind::Stub | Kind::Panic) && it.is_in_the_function_of(fault)
        })
    }

    /// How many faults fared better than this.
    fn count_above(&self, notice: Notice) -> usize {
        self.tried.iter().filter(|(_, it)| *it > notice).count()
    }

    pub(super) fn viable(&self) -> usize {
        self.count_above(Notice::Unviable)
    }

    pub(super) fn is_first_stub(&self, at: usize) -> bool {
        let mut earlier = self.tried[..at].iter();
        !earlier.any(|(it, notice)| {
            *notice == Notice::Survived && it.is_in_the_function_of(self.tried[at].0)
        })
    }

    /// Whether nothing of the fault's kind has been noticed: no stub of its function, or no slip.
    pub(super) fn is_unnoticed(&self, fault: &Fault) -> bool {
        match fault.kind {
            Kind::Stub | Kind::Panic => self.best_stub_beside(fault) <= Notice::Survived,
            Kind::Slip => self.best(|it| it.kind == Kind::Slip) <= Notice::Survived,
            Kind::Undo => false,
        }
    }

    pub(super) fn is_worth_trying(&self, fault: &Fault) -> bool {
        let stubs = self.best_stub_beside(fault);
        match fault.kind {
            Kind::Stub => stubs <= Notice::Survived,
            Kind::Panic => stubs == Notice::Unviable,
            // Where a whole function can go missing, a slip is noticed only by crashing.
            Kind::Slip => stubs != Notice::Survived,
            Kind::Undo => !self.witnesses.is_empty() && self.grade() == Grade::Unproved,
        }
    }

    pub(super) fn could_be_decided_by(&self, fault: &Fault) -> bool {
        match (self.witnesses.is_empty(), fault.kind) {
            (false, _) => {
                self.best(|it| it.kind != Kind::Panic) != Notice::ByWitness
                    || (fault.is_named_and_new && self.only_names_new_code())
            }
            (true, Kind::Slip) => self.is_unnoticed(fault) && !self.has_unnoticed_function(),
            (true, Kind::Stub | Kind::Panic | Kind::Undo) => true,
        }
    }

    /// Any call at all notices a panic, so that counts only where no slip says otherwise.
    fn witness_bites(&self) -> bool {
        let mut noticed = self.tried.iter().filter(|(_, it)| *it == Notice::ByWitness);
        noticed.any(|(fault, _)| {
            let slips = self.best(|it| it.kind == Kind::Slip && it.is_in_the_function_of(fault));
            fault.kind != Kind::Panic || slips != Notice::Survived
        })
    }

    /// Whether the new tests name new functions, and notice a fault in none of them.
    fn only_names_new_code(&self) -> bool {
        self.best(|it| it.is_named_and_new) == Notice::Survived
    }

    fn has_unnoticed_function(&self) -> bool {
        self.survivors().any(|fault| fault.kind != Kind::Slip)
    }

    /// A function is named once, and only if none of its stubs was noticed.
    fn survivors(&self) -> impl Iterator<Item = &'a Fault<'a>> {
        let survives = |(at, (fault, notice)): &(usize, &(&Fault, Notice))| {
            *notice == Notice::Survived
                && (fault.kind == Kind::Slip
                    || (self.is_unnoticed(fault) && self.is_first_stub(*at)))
        };
        let tried = self.tried.iter().enumerate();
        tried.filter(survives).map(|(_, (fault, _))| *fault)
    }

    pub(super) fn grade(&self) -> Grade {
        let best = self.best(|_| true);
        if !self.witnesses.is_empty() {
            // With nothing to break, the base itself is the broken version.
            let needs_no_fault = self.witnesses.iter().any(|it| it.ran_and_failed)
                && self.survivors().next().is_none();
            return match (self.witness_bites() || needs_no_fault) && !self.only_names_new_code() {
                true => Grade::Proved,
                false => Grade::Unproved,
            };
        }
        let slips_survive = self.best(|it| it.kind == Kind::Slip) == Notice::Survived;
        let is_covered =
            best > Notice::Survived && !slips_survive && !self.has_unnoticed_function();
        match is_covered && self.base_tests_hold && self.was_green && self.changes_program {
            true => Grade::Preserved,
            false => Grade::Unproved,
        }
    }

    fn reason(&self, noticed: usize) -> String {
        let all = counted(noticed + self.survivors().count(), "deliberate fault");
        let faults = format!("{noticed} of {all} in the changed code");
        let witnesses = match &self.witnesses[..] {
            [] => String::new(),
            [only] => format!("{} fails without the change and passes with it", only.name),
            [first, rest @ ..] => format!(
                "{} and {} fail without the change and pass with it",
                first.name,
                counted(rest.len(), "other test")
            ),
        };
        let none = "No test fails without the change";
        match (self.grade(), witnesses.is_empty()) {
            (Grade::Proved, _) if noticed == 0 => {
                format!("{witnesses}. No deliberate fault could be made in what changed.")
            }
            (Grade::Proved, _) => format!("{witnesses}, and the tests noticed {faults}."),
            (Grade::Preserved, _) => {
                format!("No test changed state, and the tests noticed {faults}.")
            }
            _ if !self.changes_product && self.has_tests_only => {
                "No code changed but tests, so there is nothing for them to prove.".to_owned()
            }
            _ if !self.changes_product => "Only documents or comments changed.".to_owned(),
            _ if !self.runs_code => "No check runs the code; they only look at files.".to_owned(),
            (_, false) if self.viable() == 0 => format!(
                "{witnesses}, but may only fail to start, and no deliberate fault could be made."
            ),
            (_, false) => {
                format!("{witnesses}, but it does not notice when the new code is broken.")
            }
            (_, true) if self.viable() == 0 => {
                format!("{none}, and no deliberate fault could be made in what changed.")
            }
            (_, true) if !self.base_tests_hold => {
                format!("{none}, and the base's tests had to be changed.")
            }
            (_, true) => format!("{none}, and the tests noticed {faults}."),
        }
    }

    pub(super) fn proof(self) -> Proof {
        let noticed = self.count_above(Notice::Survived);
        let survivors = Vec::from_iter(self.survivors().map(Fault::describe));
        let grade = self.grade();
        Proof {
            grade: grade.into(),
            reason: self.reason(noticed),
            faults_noticed: noticed as u32,
            faults_untried: self.untried,
            wants_tests: grade == Grade::Unproved && self.changes_program && !survivors.is_empty(),
            survivors,
            witnesses: self.witnesses.into_iter().map(|it| it.name).collect(),
            flaky: Vec::from_iter(self.flaky),
            tolerated: Vec::from_iter(self.tolerated),
            limits: self.limits,
            ..Proof::default()
        }
    }
}
