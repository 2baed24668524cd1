//! Tries a run's test command before any model time is spent. It warms the checkout too.

use anyhow::{Context, Result};
use proto::{Trial, finish_job_request::Result as Report};
use worker::{Lease, Workspace};

use crate::records::{BoardRecords, keep_result};

pub(crate) async fn try_test_command(lease: &Lease) -> Result<()> {
    let workspace = Workspace::open(&lease.project, &lease.config, &lease.attempt.slot).await?;
    let tip = worker::branch_tip(lease, &workspace.store).await?;
    let records = BoardRecords::new(lease);
    let observed = workspace
        .examiner(&records)
        .observe(&tip, &lease.card.spec().checks)
        .await?;
    let observed = observed.first().context("a trial needs a check")?;
    let trial = Trial {
        result: Some(keep_result(lease, observed).await?),
        cannot_start: lease
            .masker
            .mask(&checks::cannot_start(observed).unwrap_or_default()),
    };
    lease.finish_job(Report::Trial(trial)).await
}
