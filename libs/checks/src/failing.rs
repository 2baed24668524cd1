//! Decides which failing tests are not held against the work: the flaky and the tolerated.

use std::collections::BTreeSet;

use anyhow::Result;
use proto::Outcome;

use crate::checkout::{Care, Checkout, Command};
use crate::focus::Focus;
use crate::observed::Observed;
use crate::results::{Results, State};
use crate::suite::Suite;
use crate::text::some_of;
use crate::trial::Trial;
use crate::work::{Run, Submission, Work};

/// Runs of one commit, while other tests fail each time.
const RUNS_MAX: usize = 3;

/// Sets the candidate's run beside the base's, and corrects what was observed of it.
pub(crate) async fn settle<'a>(
    checkout: &mut Checkout<'_>,
    work: &Work<'_>,
    command: Command<'a>,
    observed: &mut Observed,
) -> Result<Option<Run<'a>>> {
    let Submission { tip, candidate, .. } = work.submission;
    let mut now = checkout.run(candidate, command).await?;
    if now.failed_setup.is_some() {
        return Ok(None);
    }
    let base = checkout.recall(tip, command).await?;
    let (known, mut flaky) = (base.red(), BTreeSet::new());
    let mut failing = now.red();
    for round in 1..RUNS_MAX {
        let is_settled = now.red().is_subset(&known) || (round > 1 && !failing.is_subset(&known));
        if is_settled || now.succeeded() || !may_be_chance(&now) {
            break;
        }
        let earlier = std::mem::replace(&mut now, checkout.run_again(candidate, command).await?);
        flaky.extend(earlier.disagreements(&now));
        failing.retain(|id| !flaky.contains(id));
    }
    let still_red = &now.red() - &flaky;
    let run = Run {
        reach: work.follow(checkout.store, command.line).await?,
        tolerated: match work.submission.tolerate_failing {
            true => &still_red & &known,
            false => BTreeSet::new(),
        },
        command,
        base,
        now,
        flaky,
    };
    *observed = Observed::of_trial(command.check, &run.now);
    let ending = run.now.ending();
    if run.now.fails_only_in(&run.may_fail()) {
        if let Some(broken) = later_stage(checkout, &work.submission, &run).await? {
            *observed = Observed::of_trial(command.check, &broken);
            observed.result.detail += ", once the tolerated tests are left out";
            return Ok(Some(run));
        }
        observed.result.set_outcome(Outcome::Passed);
        observed.result.detail = format!(
            "{ending}; only tolerated or flaky tests fail: {}",
            some_of(run.now.red())
        );
    } else if !run.now.succeeded() && run.now.fails_only_in(&known) {
        observed.result.detail = format!(
            "{ending}; tests of the base still fail, which only --tolerate-failing allows: {}",
            some_of(still_red)
        );
    }
    Ok(Some(run))
}

fn may_be_chance(trial: &Trial) -> bool {
    let is_plain = |results: &Results| !results.has(State::Unloaded);
    trial.output.exit_code.is_some() && trial.tests().is_some_and(is_plain)
}

/// In `a && b`, a test that fails in `a` hides all of `b`. Returns a run that shows `b` broken.
async fn later_stage(
    checkout: &Checkout<'_>,
    submission: &Submission<'_>,
    run: &Run<'_>,
) -> Result<Option<Trial>> {
    let reach = &run.reach;
    if !run.command.line.contains("&&") && reach.tasks.is_empty() && reach.judges.is_empty() {
        return Ok(None);
    }
    let red = run.now.all();
    let focus = Focus::on_all_but(red.filter(|it| it.is_red()).map(|it| it.name.clone()));
    let without_red = async |commit| {
        let edits = focus.edits(&Suite::read(checkout.store, commit).await?);
        let commit = checkout.store.overlay(commit, &edits).await?;
        checkout.run_with(Care::Full, &commit, run.command).await
    };
    let now = without_red(submission.candidate).await?;
    if now.succeeded() || now.fails_only_in(&run.may_fail()) {
        return Ok(None);
    }
    let base = without_red(submission.tip).await?;
    let is_no_worse = now.fails_only_in(&base.red()) || (now.red().is_empty() && !base.succeeded());
    Ok((!is_no_worse).then_some(now))
}
