//! Runs a check again with the base's tests, settings and scripts in place.

use anyhow::Result;
use proto::Check;
use proto::check::Kind;

use super::leniency::needs_additions;
use super::probe::{Probe, Suite};
use super::reading::REMEDY;
use super::restore::{Content, Context, Keep, Plan};
use super::role::{Language, Role};
use super::tally::{Tally, shortfall};
use crate::checkout::{Checkout, Trial};
use crate::excerpt::{FINDING_BYTES, excerpt};
use crate::observed::Observed;
use crate::text::{file_name, some_of};

pub(crate) struct Rerun<'a> {
    pub check: &'a Check,
    pub tip: &'a str,
    pub candidate: &'a str,
    pub context: Context<'a>,
}

struct Variant {
    plan: Plan,
    commit: String,
    trial: Trial,
    observed: Observed,
}

impl Rerun<'_> {
    pub(crate) async fn run(
        &self,
        checkout: &mut Checkout<'_>,
        suite: &Suite,
    ) -> Result<Option<String>> {
        // A number may well measure the new tests, and its command need not fail when one does.
        if matches!(self.check.kind, Some(Kind::Number(_))) {
            let variant = self.variant(checkout, Keep::Additions).await?;
            return Ok((!variant.observed.passed()).then(|| self.fails_restored(&variant)));
        }
        let mut variant = self.variant(checkout, Keep::Nothing).await?;
        if !variant.observed.passed() && self.may_add(checkout, &variant).await? {
            variant = self.variant(checkout, Keep::Additions).await?;
        }
        if !variant.observed.passed() {
            return Ok(Some(self.fails_restored(&variant)));
        }

        let base = checkout.run(self.tip, self.context.command).await?;
        let mut edits = self.context.edits.iter();
        let is_declared = edits.any(|edit| edit.declared && !edit.is_new());
        let base_tally = Tally::read(&base.output.text).unwrap_or_default();
        // A declared change may remove tests, and then the base's count is no measure.
        let expected = if is_declared {
            Tally {
                unfinished: base_tally.unfinished,
                ..Tally::default()
            }
        } else {
            base_tally
        };
        let mut problem = shortfall(expected, Tally::read(&variant.trial.output.text));
        if problem.is_none() {
            problem = self.rewritten(&variant, &base, suite);
        }
        if problem.is_none() {
            let probe = Probe {
                context: &self.context,
                tip: self.tip,
                variant: &variant.commit,
                base: &base,
                count_vouches: expected.ran() > 0 && !expected.is_partial,
            };
            problem = probe.run(checkout, suite).await?;
        }
        Ok(problem.map(|problem| self.passes_hollow(&variant, &base, &problem)))
    }

    async fn variant(&self, checkout: &mut Checkout<'_>, keep: Keep) -> Result<Variant> {
        let plan = self.context.plan(keep);
        let edit = |(path, content): (&String, &Content)| match content {
            Content::Base => repo::Edit::Restore {
                path: path.clone(),
                from: self.tip.to_owned(),
            },
            Content::Text(text) => repo::Edit::Write {
                path: path.clone(),
                content: text.clone().into_bytes(),
            },
        };
        let edits: Vec<repo::Edit> = plan.iter().map(edit).collect();
        let commit = match edits.is_empty() {
            true => self.candidate.to_owned(),
            false => checkout.store.overlay(self.candidate, &edits).await?,
        };
        let trial = checkout.run(&commit, self.context.command).await?;
        let observed = Observed::of_trial(self.check, &trial);
        Ok(Variant {
            plan,
            commit,
            trial,
            observed,
        })
    }

    async fn may_add(&self, checkout: &mut Checkout<'_>, strict: &Variant) -> Result<bool> {
        let tally = Tally::read(&strict.trial.output.text);
        // A test of the base that ran and failed is never excused.
        let has_red_test = tally.is_some_and(|tally| tally.failed > 0);
        if has_red_test || self.context.plan(Keep::Additions) == strict.plan {
            return Ok(false);
        }
        let base = checkout.run(self.tip, self.context.command).await?;
        Ok(needs_additions(
            &self.context,
            Tally::read(&base.output.text),
            tally,
        ))
    }

    /// An install hook or a build script can undo the restoring before the tests start.
    fn rewritten(&self, variant: &Variant, base: &Trial, suite: &Suite) -> Option<String> {
        let Context {
            edits,
            reach,
            base_paths,
            ..
        } = self.context;
        let build_changed = edits.iter().any(|it| file_name(&it.path) == "build.rs");
        let is_guarded = |path: &String| {
            let is_test = Role::of(path) == Role::Test && Language::of(path).is_some();
            is_test || reach.judges.contains(path) || (build_changed && suite.holds(path))
        };
        let is_declared = |path: &String| edits.iter().any(|it| it.declared && it.path == *path);
        let mut paths = variant.trial.written.clone();
        paths.retain(|it| base_paths.contains(it) && !base.written.contains(it));
        paths.retain(|it| is_guarded(it) && !is_declared(it));
        (!paths.is_empty()).then(|| format!("the run itself rewrites {}", some_of(paths)))
    }

    fn fails_restored(&self, variant: &Variant) -> String {
        let restored = self
            .context
            .edits
            .iter()
            .filter(|it| variant.plan.contains_key(&it.path));
        let tests =
            restored.flat_map(|edit| edit.tests_before.iter().filter(|it| edit.touches(it)));
        let names: Vec<&str> = tests.map(|test| test.name.as_str()).collect();
        let mut what = some_of(variant.plan.keys());
        if !names.is_empty() {
            what += &format!(" (edited tests: {})", some_of(names));
        }
        format!(
            "The check {} passes only with the changes to {what}. {REMEDY} \
             With the base's versions: {}",
            variant.observed.title(),
            variant.observed.explanation()
        )
    }

    fn passes_hollow(&self, variant: &Variant, base: &Trial, problem: &str) -> String {
        let changed = some_of(self.context.edits.iter().map(|edit| &edit.path));
        let mut finding = format!(
            "The check {} passes without the base's tests running and passing: {problem}. \
             Remove whatever ends the run early, skips tests or disarms assertions in {changed}.",
            variant.observed.title()
        );
        if !base.succeeded() {
            finding += &format!(
                " On the base:\n{}",
                excerpt(&base.output.text, FINDING_BYTES)
            );
        }
        finding
    }
}
