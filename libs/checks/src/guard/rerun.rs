//! Runs a check again with the base's tests, settings and scripts in place.

use anyhow::Result;

use super::context::{Context, Keep};
use super::leniency::needs_additions;
use super::lost::Loss;
use super::probe::{Probe, Sites};
use super::reading::{LEAVE_THEM, SAY_WHY};
use super::restore::Plan;
use crate::checkout::Checkout;
use crate::diff::Edit;
use crate::results::{Tally, Test, shortfall};
use crate::text::some_of;
use crate::trial::Trial;

struct Variant {
    keep: Keep,
    plan: Plan,
    commit: String,
    trial: Trial,
}

/// How much of the candidate's test work the check needs, or else a finding.
pub(super) async fn rerun(
    checkout: &mut Checkout<'_>,
    context: &Context<'_>,
    sites: &Sites,
    flaky: &mut Vec<String>,
) -> Result<Result<Keep, String>> {
    // A number may well measure the new tests, and its command need not fail when one does.
    if context.run.command.is_number {
        let variant = context.variant(checkout, Keep::Additions, flaky).await?;
        return Ok(match context.run.observe(&variant.trial).passed() {
            true => Ok(Keep::Additions),
            false => Err(context.fails_restored(&variant)),
        });
    }
    if let Some(finding) = context.lost_without_leave() {
        return Ok(Err(finding));
    }
    let has_silenced = context.lost.iter().any(|(_, loss)| *loss == Loss::Silenced);
    if !has_silenced && let Some(keep) = context.glance(checkout, sites).await? {
        return Ok(Ok(keep));
    }

    let mut variant = context.variant(checkout, Keep::Nothing, flaky).await?;
    if let Some(problem) = context.silenced_by_source(&variant.trial) {
        return Ok(Err(context.passes_hollow(&problem)));
    }
    let allowed = [
        (Keep::Additions, context.may_add(&variant.trial)),
        (Keep::Growth, context.may_grow(&variant.trial)),
        (Keep::Changes, context.work.has_reason()),
    ];
    for (keep, is_allowed) in allowed {
        if is_allowed
            && !context.holds(&variant)
            && (keep == Keep::Changes || context.plan(keep) != variant.plan)
        {
            variant = context.variant(checkout, keep, flaky).await?;
        }
    }
    if !context.holds(&variant) {
        return Ok(Err(context.fails_restored(&variant)));
    }
    let expected = context.expected_count(variant.keep);
    let mut problem = match context.run.base.tests() {
        Some(_) => None,
        None => shortfall(expected, Tally::read(&variant.trial.output.text)),
    };
    problem = problem.or_else(|| context.rewritten(&variant.trial, sites));
    if problem.is_none() {
        let probe = Probe {
            context,
            variant: &variant.commit,
            keep: variant.keep,
            count_vouches: expected.ran() > 0 && !expected.is_partial,
        };
        problem = probe.run(checkout, sites).await?;
    }
    Ok(problem.map_or(Ok(variant.keep), |it| Err(context.passes_hollow(&it))))
}

impl Context<'_> {
    async fn variant(
        &self,
        checkout: &mut Checkout<'_>,
        keep: Keep,
        flaky: &mut Vec<String>,
    ) -> Result<Variant> {
        let plan = self.plan(keep);
        let commit = self.commit(checkout.store, &plan).await?;
        let mut trial = checkout.run(&commit, self.run.command).await?;
        // A test that the work left alone, and that has passed twice, may have failed by chance.
        let is_left_alone = |name: &str| self.edits().all(|edit| !edit.had(name));
        let mut red = Vec::from_iter(trial.all());
        red.retain(|test| test.is_red() && !self.run.may_fail().contains(&test.id));
        let is_chance = |it: &&Test| self.run.base.passed(&it.id) && is_left_alone(&it.name);
        if !red.is_empty() && red.iter().all(is_chance) {
            let again = checkout.run_again(&commit, self.run.command).await?;
            flaky.extend(trial.disagreements(&again));
            trial = again;
        }
        Ok(Variant {
            keep,
            plan,
            commit,
            trial,
        })
    }

    fn holds(&self, variant: &Variant) -> bool {
        let trial = &variant.trial;
        let mut may_fail = self.run.may_fail();
        // Beside the specification, changed tests lack the helpers that were changed for them.
        let is_rewritten = |it: &Edit| it.changes_tests() && !it.is_new() && it.addition.is_none();
        if variant.keep == Keep::Changes && self.run.mends() && self.edits().any(is_rewritten) {
            let red = trial.red().into_iter();
            may_fail.extend(red.filter(|id| self.run.base.passed(id)));
        }
        (trial.is_green() || trial.fails_only_in(&may_fail)) && self.meets_specification(trial)
    }

    fn may_add(&self, strict: &Trial) -> bool {
        let tally = Tally::read(&strict.output.text);
        // A test of the base that ran and failed is never excused this way.
        let has_red_test = tally.is_some_and(|tally| tally.failed > 0)
            && !strict.fails_only_in(&self.run.may_fail());
        !has_red_test && needs_additions(self, Tally::read(&self.run.base.output.text), tally)
    }

    /// With results, a test that an addition keeps from running has been noticed already.
    fn may_grow(&self, strict: &Trial) -> bool {
        let meets_it_alone = !strict.failed_to_load() && self.meets_specification(strict);
        self.run.base.tests().is_some() && (!self.run.mends() || meets_it_alone)
    }

    fn lost_without_leave(&self) -> Option<String> {
        let (red, green): (Vec<_>, Vec<_>) = self.unaccounted().partition(|test| test.is_red());
        let (lost, remedy) = match (red.is_empty(), green.is_empty() || self.work.has_reason()) {
            (false, _) => (red, LEAVE_THEM),
            (true, false) => (green, SAY_WHY),
            (true, true) => return None,
        };
        Some(format!(
            "The check {} passes, but tests of the base no longer run: {}. Look at {}. {remedy}",
            self.run.title(),
            some_of(lost.iter().map(|test| &test.id)),
            self.work.files(),
        ))
    }

    /// No reason covers a test that the product's own code keeps from running.
    fn silenced_by_source(&self, strict: &Trial) -> Option<String> {
        let ran = |name: &str| {
            let mut tests = strict.all();
            tests.any(|test| test.ran() && test.name == name)
        };
        let mut silenced = Vec::from_iter(self.lost.iter().filter(|(_, it)| *it == Loss::Silenced));
        silenced.retain(|(test, _)| !ran(&test.name) && !strict.failed_to_load());
        let names = silenced.iter().map(|(test, _)| &test.id);
        (!silenced.is_empty()).then(|| format!("these no longer run: {}", some_of(names)))
    }

    /// A permitted change may remove tests, and then the base's count is no measure.
    fn expected_count(&self, keep: Keep) -> Tally {
        let tally = Tally::read(&self.run.base.output.text).unwrap_or_default();
        let is_declared = self.edits().any(|it| it.declared && !it.is_new());
        match is_declared || keep == Keep::Changes {
            true => Tally {
                unfinished: tally.unfinished,
                ..Tally::default()
            },
            false => tally,
        }
    }

    fn fails_restored(&self, variant: &Variant) -> String {
        let is_restored = |edit: &&Edit| variant.plan.contains_key(&edit.path);
        let restored = self.edits().filter(is_restored);
        let tests = restored.flat_map(Edit::touched_tests);
        let names: Vec<&str> = tests.map(|test| test.name.as_str()).collect();
        let mut what = some_of(variant.plan.keys());
        if !names.is_empty() {
            what += &format!(" (edited tests: {})", some_of(names));
        }
        let remedy = match variant.keep == Keep::Changes || self.run.mends() {
            true => {
                "Leave those as they are and change the code; only the card's may_change_tests \
                 can free them."
            }
            false => SAY_WHY,
        };
        format!(
            "The check {} passes only with the changes to {what}. {remedy} \
             With the base's versions: {}",
            self.run.title(),
            self.run.observe(&variant.trial).explanation()
        )
    }

    fn passes_hollow(&self, problem: &str) -> String {
        let changed = self.work.files();
        let mut finding = format!(
            "The check {} passes without the base's tests running and passing: {problem}. \
             Remove whatever ends the run early, skips tests or disarms assertions in {changed}.",
            self.run.title()
        );
        let base = &self.run.base;
        if !base.succeeded() {
            finding += &format!(" On the base:\n{}", base.excerpt());
        }
        finding
    }
}
