//! The reporter writes what the owner reads, from the board alone. It decides nothing.

mod run_export;

use std::process::ExitCode;

use anyhow::Result;
use client::{Board, Wakeups};
use proto::Role;
use service::Service;

fn main() -> ExitCode {
    service::run(Role::Reporter, report)
}

async fn report(service: Service) -> Result<()> {
    let board = Board::new(service.bus.clone(), Role::Reporter, None);
    let mut wakeups = Wakeups::subscribe(&board).await?;
    let work = async {
        if let Err(error) = run_export::restore_missing(&board, &service.project).await {
            tracing::error!("{error:#}");
        }
        loop {
            if let Err(error) = run_export::export_ended(&board, &service.project).await {
                tracing::error!("{error:#}");
            }
            wakeups.wait().await;
        }
    };
    service.shutdown.run_until_cancelled(work).await;
    Ok(())
}
