//! What is known of a card's tests before any work.

use std::time::Duration;

use anyhow::Result;
use proto::{Card, CheckResult, Outcome, Phase, check::Kind};
use worker::ActiveClaim;

/// One command that holds if all of the card's command checks do.
pub(crate) fn command(card: &Card) -> Option<String> {
    let commands = card
        .spec()
        .checks
        .iter()
        .filter_map(|check| match &check.kind {
            Some(Kind::Command(command)) => Some(command.as_str()),
            _ => None,
        });
    match Vec::from_iter(commands).as_slice() {
        [] => None,
        [only] => Some((*only).to_owned()),
        all => Some(Vec::from_iter(all.iter().map(|it| format!("({it}\n)"))).join(" && ")),
    }
}

fn trial(claim: &ActiveClaim) -> Option<&CheckResult> {
    claim.run.as_ref()?.trial.as_ref()?.result.as_ref()
}

/// How long the test command took, for the card of a run that writes its code.
pub(crate) fn usual_time(claim: &ActiveClaim) -> Option<Duration> {
    let trial = trial(claim).filter(|_| claim.card.run_phase() == Some(Phase::Implement));
    trial.map(|trial| Duration::from_millis(trial.millis))
}

/// The tests that failed before any model call, as far as they are named, if the command did.
pub(crate) fn failing_at_start(claim: &ActiveClaim) -> Option<&[String]> {
    trial(claim).filter(|trial| trial.outcome() == Outcome::Failed)?;
    Some(&claim.run.as_ref()?.trial.as_ref()?.failing)
}

/// What a run's test command printed before any model call, if it failed.
pub(crate) async fn failure_at_start(claim: &ActiveClaim) -> Result<Option<String>> {
    let Some(trial) = trial(claim).filter(|trial| trial.outcome() == Outcome::Failed) else {
        return Ok(None);
    };
    let output = match trial.output_blob.as_str() {
        "" => Vec::new(),
        blob => claim.board.blob(blob).await?,
    };
    Ok(Some(String::from_utf8_lossy(&output).into_owned()))
}
