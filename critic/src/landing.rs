//! Landing: record the verdict, move the branch by compare-and-swap, report `done`.
//!
//! A critic that dies between any two leaves enough for the next one to finish.

use anyhow::{Result, ensure};
use client::Answer;
use proto::{LandRequest, RecordVerdictRequest, Verdict};
use repo::Store;
use worker::ActiveClaim;

pub(crate) async fn conclude(claim: &ActiveClaim, store: &Store, verdict: Verdict) -> Result<()> {
    let request = RecordVerdictRequest {
        token: claim.token,
        verdict: Some(verdict.clone()),
    };
    claim.board.rpc().record_verdict(request).await.answer()?;
    if verdict.accept {
        ensure!(
            land(claim, store, &verdict).await?,
            "{} moved during the review",
            claim.card.branch
        );
    }
    Ok(())
}

/// `false` if the branch has gone elsewhere, so that the work needs another review.
pub(crate) async fn land(claim: &ActiveClaim, store: &Store, verdict: &Verdict) -> Result<bool> {
    let (branch, candidate) = (&claim.card.branch, &verdict.candidate);
    let tip = worker::branch_tip(claim, store).await?;
    let landed = store.is_ancestor(candidate, &tip).await?
        || store
            .move_branch(branch, Some(&verdict.tip), candidate)
            .await?;
    if !landed {
        return Ok(false);
    }
    copy_to_owner(claim, store).await;
    let request = LandRequest {
        token: claim.token,
        commit: candidate.clone(),
    };
    claim.board.rpc().land(request).await.answer()?;
    Ok(true)
}

/// So that the owner has the commit by the time it is reported. A failure here is retried later.
pub(crate) async fn copy_to_owner(claim: &ActiveClaim, store: &Store) {
    let branch = &claim.card.branch;
    if let Err(error) = claim.project.repo().copy_from(store, branch).await {
        tracing::warn!("{branch} is not in the owner's repository yet: {error:#}");
    }
}

/// Merges the owner's own commits into the branch, and returns its tip.
pub(crate) async fn take_in_owner_commits(claim: &ActiveClaim, store: &Store) -> Result<String> {
    let tip = worker::branch_tip(claim, store).await?;
    let merged = worker::with_owner_commits(claim, store, &tip).await?;
    let moved = store
        .move_branch(&claim.card.branch, Some(&tip), &merged)
        .await?;
    ensure!(moved, "{} moved meanwhile", claim.card.branch);
    Ok(merged)
}
