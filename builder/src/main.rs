//! The builder does one card at a time in a confined worktree. It never judges its own work.

mod build;
mod charter_tools;
mod commit_guard;
mod hand_in;
mod opening;
mod recurring;
mod ship;

use std::process::ExitCode;

use anyhow::Result;
use client::Answer;
use proto::{Phase, Role, Submission, SubmitRequest};
use worker::Lease;

fn main() -> ExitCode {
    service::run(Role::Builder, async |service| {
        worker::work(&service, do_card).await
    })
}

async fn do_card(lease: &Lease) -> Result<()> {
    let submission: Option<Submission> = match (&lease.run, lease.card.run_phase()) {
        (Some(run), Some(Phase::Ship)) => ship::ship(lease, run).await?,
        _ => build::build(lease).await?,
    };
    if submission.is_some() {
        lease
            .board
            .rpc()
            .submit(SubmitRequest {
                token: lease.token,
                submission,
            })
            .await
            .answer()?;
    }
    Ok(())
}
