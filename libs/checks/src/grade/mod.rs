//! Grades work that has passed its checks and the tamper guard.
//!
//! `witness` finds the tests that fail without the change, `faults` lists ways to break the
//! changed code, and `rules` says what the outcomes amount to.

mod faults;
mod rules;
mod witness;

use std::time::{Duration, Instant};

use anyhow::Result;
use proto::{Grade, Proof};

use self::faults::{Fault, Kind};
use self::rules::{Facts, Notice};
use self::witness::{Bench, Width};
use crate::checkout::Checkout;
use crate::work::{Run, Work};

/// The least time for faults that can only add to the list of survivors.
const MUTATION_TIME_MIN: Duration = Duration::from_secs(5);
/// The least time for faults that could still change the grade.
const DECIDING_TIME_MIN: Duration = Duration::from_secs(45);
/// So many that could change the grade are tried, however slow the tests are.
const DECIDING_FAULTS_MIN: usize = 3;

pub(crate) struct Grader<'a> {
    pub work: &'a Work<'a>,
    pub base_tests_hold: bool,
    /// Without it, the time that the checks took.
    pub mutation_time: Option<Duration>,
}

impl Grader<'_> {
    pub(crate) async fn grade(
        &self,
        checkout: &mut Checkout<'_>,
        runs: &[Run<'_>],
    ) -> Result<Proof> {
        let started = Instant::now();
        let mut facts = Facts::of(self.work, runs, self.base_tests_hold);
        if !facts.changes_product {
            return Ok(facts.proof());
        }
        let mut benches = Vec::new();
        for run in runs {
            let bench = Bench::set_up(checkout, self.work, run).await?;
            facts.witnesses.extend(bench.witnesses.iter().cloned());
            facts.flaky.extend(bench.flaky.iter().cloned());
            benches.push(bench);
        }
        benches.sort_by_key(|bench| bench.witnesses.is_empty());

        let whole: Duration = runs.iter().map(|run| run.now.output.elapsed).sum();
        let time = self.mutation_time.unwrap_or(whole.max(MUTATION_TIME_MIN));
        let deciding_time = time.max(DECIDING_TIME_MIN);
        let faults = faults::list(&self.work.edits);
        for fault in faults.iter().filter(|_| !benches.is_empty()) {
            if !facts.is_worth_trying(fault) {
                continue;
            }
            let has_time = match facts.could_be_decided_by(fault) {
                true => facts.viable() < DECIDING_FAULTS_MIN || started.elapsed() < deciding_time,
                false => started.elapsed() < time,
            };
            if has_time {
                let outcome = notice(checkout, &benches, fault, Width::Narrow).await?;
                facts.tried.push((fault, outcome));
            } else {
                facts.untried += 1;
            }
        }
        if benches.iter().any(Bench::is_narrowed) {
            widen(checkout, &benches, &mut facts).await?;
        }
        Ok(facts.proof())
    }
}

/// Before work is called unproved, the tests that do not name its code get their say.
async fn widen(
    checkout: &Checkout<'_>,
    benches: &[Bench<'_>],
    facts: &mut Facts<'_>,
) -> Result<()> {
    let mut slips_left = DECIDING_FAULTS_MIN;
    for at in 0..facts.tried.len() {
        let (fault, outcome) = facts.tried[at];
        if facts.grade() != Grade::Unproved || slips_left == 0 || !facts.witnesses.is_empty() {
            break;
        }
        let is_open = outcome == Notice::Survived && facts.is_unnoticed(fault);
        if is_open && (fault.kind != Kind::Stub || facts.is_first_stub(at)) {
            facts.tried[at].1 = notice(checkout, benches, fault, Width::Whole).await?;
            match (fault.kind, facts.tried[at].1) {
                (Kind::Stub, Notice::Survived) => break,
                (Kind::Slip, _) => slips_left -= 1,
                _ => {}
            }
        }
    }
    Ok(())
}

async fn notice(
    checkout: &Checkout<'_>,
    benches: &[Bench<'_>],
    fault: &Fault<'_>,
    width: Width,
) -> Result<Notice> {
    let mut outcome = Notice::Unviable;
    for bench in benches {
        outcome = outcome.max(bench.try_fault(checkout, fault, width).await?);
        if outcome > Notice::Survived {
            break;
        }
    }
    Ok(outcome)
}
