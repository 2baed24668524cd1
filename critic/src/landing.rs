//! Landing: record the verdict, move the branch by compare-and-swap, report `done`.
//!
//! A critic that dies between any two leaves enough for the next one to finish.

use anyhow::{Result, ensure};
use client::Answer;
use proto::{LandRequest, RecordVerdictRequest, Verdict};
use repo::Store;
use worker::Lease;

pub(crate) async fn conclude(lease: &Lease, store: &Store, verdict: Verdict) -> Result<()> {
    let request = RecordVerdictRequest {
        token: lease.token,
        verdict: Some(verdict.clone()),
    };
    lease.board.rpc().record_verdict(request).await.answer()?;
    if verdict.accept {
        ensure!(
            land(lease, store, &verdict).await?,
            "{} moved during the review",
            lease.card.branch
        );
    }
    Ok(())
}

/// `false` if the branch has gone elsewhere, so that the work needs another review.
pub(crate) async fn land(lease: &Lease, store: &Store, verdict: &Verdict) -> Result<bool> {
    let (branch, candidate) = (&lease.card.branch, &verdict.candidate);
    let tip = worker::branch_tip(lease, store).await?;
    let landed = store.is_ancestor(candidate, &tip).await?
        || store
            .move_branch(branch, Some(&verdict.tip), candidate)
            .await?;
    if !landed {
        return Ok(false);
    }
    copy_to_owner(lease, store).await;
    let request = LandRequest {
        token: lease.token,
        commit: candidate.clone(),
    };
    lease.board.rpc().land(request).await.answer()?;
    Ok(true)
}

/// So that the owner has the commit by the time it is reported. A failure here is retried later.
pub(crate) async fn copy_to_owner(lease: &Lease, store: &Store) {
    let branch = &lease.card.branch;
    if let Err(error) = lease.project.repo().copy_from(store, branch).await {
        tracing::warn!("{branch} is not in the owner's repository yet: {error:#}");
    }
}

/// Merges the owner's own commits into the branch, and returns its tip.
pub(crate) async fn take_in_owner_commits(lease: &Lease, store: &Store) -> Result<String> {
    let tip = worker::branch_tip(lease, store).await?;
    let merged = worker::with_owner_commits(lease, store, &tip).await?;
    let moved = store
        .move_branch(&lease.card.branch, Some(&tip), &merged)
        .await?;
    ensure!(moved, "{} moved meanwhile", lease.card.branch);
    Ok(merged)
}
