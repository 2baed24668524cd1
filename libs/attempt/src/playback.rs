//! In a replay's throwaway project, plays the next recorded attempt in place of a model.

use std::fs;

use agent::{Journal, Occasion, Tools};
use anyhow::{Result, ensure};
use project::write_atomically;
use proto::{Cause, Entry, Finish, ListCardsRequest, Step, entry::Kind};
use replay::Script;
use worker::ActiveClaim;

const ROOM_BYTES_MAX: u32 = 64 * 1024;
const COPIED_BYTES_MAX: usize = 64 * 1024;

pub(crate) fn script(claim: &ActiveClaim) -> Result<Option<Script>> {
    let path = Script::path(claim.project.state().path());
    if !path.exists() {
        return Ok(None);
    }
    Ok(Some(serde_json::from_slice(&fs::read(path)?)?))
}

/// If the attempt does not finish, the claim is ended here.
pub(crate) async fn play(
    claim: &ActiveClaim,
    mut script: Script,
    mut tools: impl Tools,
) -> Result<Option<Finish>> {
    ensure!(
        claim.read().await?.is_empty(),
        "the {} was restarted",
        claim.attempt.role
    );
    let is_ours = |next: &replay::Attempt| {
        (&next.role, &next.phase) == (&claim.attempt.role, &claim.attempt.phase)
    };
    if !script.attempts.first().is_some_and(is_ours) {
        return end(claim, Cause::Blocked, Script::OUT_OF_ORDER).await;
    }
    let attempt = script.attempts.remove(0);
    let state = claim.project.state();
    write_atomically(&Script::path(state.path()), &serde_json::to_vec(&script)?)?;
    let commits = twin_commits(claim, &script).await?;
    let workspace = state.workspace(&claim.model_workspace());
    for recorded in &attempt.steps {
        let step = match recorded.ran && tools.is_local(&recorded.tool) {
            true => {
                let arguments = replay::relocate(&recorded.arguments, &workspace, &commits);
                repeat(&mut tools, recorded, arguments).await?
            }
            false => copy(recorded),
        };
        let finish = step.finish.clone();
        let step = Step {
            tool: recorded.tool.clone(),
            ..step
        };
        claim.append(Entry::from(Kind::Step(step))).await?;
        if script.until == Some(recorded.index) {
            return end(claim, Cause::Blocked, "the replay was asked to end here").await;
        }
        if finish.is_some() {
            return Ok(finish);
        }
    }
    if script.attempts.is_empty() {
        return end(claim, Cause::Blocked, "the recording ends here").await;
    }
    // The next attempt must start afresh, as it did in the run, and not take this one up again.
    state.set_attempt_in(&claim.attempt.slot, 0)?;
    end(claim, Cause::Shutdown, "the recorded attempt ends here").await
}

async fn end(claim: &ActiveClaim, cause: Cause, reason: &str) -> Result<Option<Finish>> {
    claim.release(cause, reason).await.map(|()| None)
}

/// Through the same toolbox as in the run, and so through the deny-list and the sandbox.
async fn repeat(
    tools: &mut impl Tools,
    recorded: &replay::Step,
    arguments: serde_json::Value,
) -> Result<Step> {
    let call = model::Call {
        id: String::new(),
        name: recorded.tool.clone(),
        arguments,
    };
    let occasion = Occasion {
        output_bytes: recorded.room_bytes.clamp(1, ROOM_BYTES_MAX) as usize,
        steps: 0,
        surfaced_steps: 0,
        is_last: false,
    };
    tools.call(&call, occasion).await
}

fn copy(recorded: &replay::Step) -> Step {
    Step {
        subject: text::one_line(&recorded.subject, 200),
        output: text::abridge(&recorded.output, COPIED_BYTES_MAX),
        failed: recorded.failed,
        fetched: recorded.fetched.clone(),
        ..Step::default()
    }
}

/// Each commit of the run, with the one that has landed in its place. Their dates differ.
async fn twin_commits(claim: &ActiveClaim, script: &Script) -> Result<Vec<(String, String)>> {
    let cards = claim.board.cards(ListCardsRequest::default()).await?;
    let landed = cards.iter().filter(|card| !card.commit.is_empty());
    let twins = landed.filter_map(|card| {
        let tree = &card.verdict.as_ref()?.tree;
        let (then, _) = script
            .landed
            .iter()
            .find(|(_, its_tree)| its_tree == tree)?;
        Some((then.clone(), card.commit.clone()))
    });
    Ok(twins.collect())
}
