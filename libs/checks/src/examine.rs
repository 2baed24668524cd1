//! Decides whether a submission has earned a review.

use anyhow::Result;
use proto::check::Kind;
use proto::{Check, Outcome};

use crate::checkout::Checkout;
use crate::guard::Guard;
use crate::observe::{Examiner, Records, command_of};
use crate::observed::Observed;

#[derive(Clone, Copy, Debug)]
pub struct Submission<'a> {
    /// The commit that the work would land on.
    pub tip: &'a str,
    /// The work, squashed onto `tip`.
    pub candidate: &'a str,
    pub checks: &'a [Check],
    /// Paths, folders and globs that the tamper guard leaves alone.
    pub may_change_tests: &'a [String],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Examination {
    pub outcome: Outcome,
    /// One for each check, in order, on the candidate.
    pub observed: Vec<Observed>,
    /// Why it bounces, or why it could not be examined. Each stands alone.
    pub findings: Vec<String>,
    /// Every edit to an existing test, a runner setting or a manifest.
    pub notices: Vec<String>,
    /// It passed, and some check does not pass on the untouched tip.
    pub proved: bool,
    /// Some finding is the tamper guard's.
    pub tampered: bool,
}

impl<R: Records + Sync> Examiner<'_, R> {
    /// Runs the checks on the candidate and then, while nothing has failed, the tamper guard and
    /// the baseline. An error is a fault of git or of the records.
    pub async fn examine(&self, submission: &Submission<'_>) -> Result<Examination> {
        let guard = Guard::load(self.store, submission).await?;
        if guard.sees_no_change() {
            return Ok(nothing_submitted(submission.checks));
        }
        let mut checkout = self.checkout();
        let findings = guard.read_diff(self.keep);
        let mut examination = Examination {
            outcome: Outcome::Failed,
            observed: Vec::new(),
            tampered: !findings.is_empty(),
            findings,
            notices: guard.notices(),
            proved: false,
        };
        for check in submission.checks {
            let observed = self.on_candidate(&mut checkout, submission, check).await?;
            examination.observed.push(observed);
        }
        examination
            .findings
            .extend(examination.report(Outcome::Failed, "failed"));
        if !examination.findings.is_empty() {
            return Ok(examination);
        }
        let obstacles = examination.report(Outcome::CouldNotRun, "could not run");
        if !obstacles.is_empty() {
            return Ok(examination.could_not_run(obstacles));
        }
        let rest = async {
            match guard.run(&mut checkout).await? {
                Some(finding) => {
                    examination.findings.push(finding);
                    examination.tampered = true;
                }
                None => {
                    examination.proved = self.fails_on_tip(&mut checkout, submission).await?;
                    examination.outcome = Outcome::Passed;
                }
            }
            anyhow::Ok(())
        };
        match rest.await {
            Ok(()) => Ok(examination),
            Err(error) if error.is::<sandbox::Error>() => {
                Ok(examination.could_not_run(vec![error.to_string()]))
            }
            Err(error) => Err(error),
        }
    }

    async fn on_candidate(
        &self,
        checkout: &mut Checkout<'_>,
        submission: &Submission<'_>,
        check: &Check,
    ) -> Result<Observed> {
        let Submission { tip, candidate, .. } = *submission;
        let mut observed = self.observe_one(checkout, tip, candidate, check).await?;
        // Setup that works on the tip was broken by the work.
        if checkout.setup_failed_on(candidate)
            && command_of(check).is_some()
            && observed.result.outcome() == Outcome::CouldNotRun
            && matches!(checkout.clean(tip, true).await, Ok(None))
        {
            observed.result.set_outcome(Outcome::Failed);
        }
        Ok(observed)
    }

    /// Asks the cheap checks first, since one failure settles it.
    async fn fails_on_tip(
        &self,
        checkout: &mut Checkout<'_>,
        submission: &Submission<'_>,
    ) -> Result<bool> {
        let tip = submission.tip;
        let mut checks: Vec<&Check> = submission.checks.iter().collect();
        // These have just passed, and do not depend on the commit.
        checks.retain(|check| !matches!(check.kind, Some(Kind::Url(_) | Kind::Cards(_))));
        checks.sort_by_key(|check| command_of(check).is_some());
        for check in checks {
            let observed = match command_of(check) {
                Some(command) => Observed::of_trial(check, &checkout.run(tip, command).await?),
                None => self.observe_one(checkout, tip, tip, check).await?,
            };
            if !observed.passed() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Examination {
    fn report(&self, outcome: Outcome, verb: &str) -> Vec<String> {
        let matching = self
            .observed
            .iter()
            .filter(|it| it.result.outcome() == outcome);
        matching
            .map(|it| format!("The check {} {verb}: {}", it.title(), it.explanation()))
            .collect()
    }

    fn could_not_run(self, findings: Vec<String>) -> Self {
        Self {
            outcome: Outcome::CouldNotRun,
            findings,
            ..self
        }
    }
}

fn nothing_submitted(checks: &[Check]) -> Examination {
    let not_run = |check| Observed::new(check, Outcome::Failed, "not run: empty diff".to_owned());
    let finding = "The submission is an empty diff: no file changed. Do the work, then submit.";
    Examination {
        outcome: Outcome::Failed,
        observed: checks.iter().map(not_run).collect(),
        findings: vec![finding.to_owned()],
        notices: Vec::new(),
        proved: false,
        tampered: false,
    }
}
