//! Landing: record the verdict, move the branch by compare-and-swap, report `done`.
//!
//! A critic that dies between any two leaves enough for the next one to finish.

use std::time::Duration;

use anyhow::{Result, ensure};
use client::Answer;
use project::Project;
use proto::{LandRequest, RecordVerdictRequest, Verdict};
use repo::Store;
use worker::Lease;

const COPY_RETRY: Duration = Duration::from_secs(30);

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
    if let Err(error) = lease.project.repo().copy_from(store, branch).await {
        tracing::warn!("{branch} is not in the owner's repository yet: {error:#}");
    }
    let request = LandRequest {
        token: lease.token,
        commit: candidate.clone(),
    };
    lease.board.rpc().land(request).await.answer()?;
    Ok(true)
}

/// Retries a copy that failed, as one does while the owner has edits in its way.
pub(crate) async fn keep_owner_up_to_date(project: &Project) -> Result<()> {
    let store = project.store().await?;
    loop {
        tokio::time::sleep(COPY_RETRY).await;
        let branch = &project.config().project.branch;
        let copy = async {
            let ours = store.tip(branch).await?;
            if ours.is_some() && ours != project.repo().tip(branch).await? && !project.is_stopped()
            {
                project.repo().copy_from(&store, branch).await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = copy.await {
            tracing::debug!("copying {branch}: {error:#}");
        }
    }
}
