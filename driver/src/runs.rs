//! Writes each run's cards, and ends the runs that cannot go on.

use anyhow::Result;
use client::{Board, Wakeups};
use project::{Project, STOP_REASON};
use proto::{Phase, PlanRunRequest, Run};

use crate::plan::{self, Next};

pub(crate) async fn tend(board: &Board, project: &Project) -> Result<()> {
    let mut wakeups = Wakeups::subscribe(board).await?;
    loop {
        let stopped = project.is_stopped();
        if let Err(error) = tend_runs(board, project).await {
            tracing::error!("{error:#}");
        }
        tokio::select! {
            () = wakeups.wait() => {}
            () = project.until_stopped(), if !stopped => {}
        }
    }
}

async fn tend_runs(board: &Board, project: &Project) -> Result<()> {
    for run in board.unreported_runs().await? {
        match plan::next(&run, project.is_stopped()) {
            Next::Nothing => {}
            Next::Stop => board.end_run(run.id(), Phase::Stopped, STOP_REASON).await?,
            Next::Block(reason) => board.end_run(run.id(), Phase::Blocked, reason).await?,
            Next::WriteCards => write_cards(board, &run).await?,
        }
    }
    Ok(())
}

async fn write_cards(board: &Board, run: &Run) -> Result<()> {
    tracing::info!(run = run.id(), "writing the phase cards");
    let request = PlanRunRequest {
        run_id: run.id().to_owned(),
        cards: plan::cards(run),
    };
    if let Err(refused) = board.plan_run(request).await {
        board
            .end_run(run.id(), Phase::Blocked, &refused.to_string())
            .await?;
    }
    Ok(())
}
