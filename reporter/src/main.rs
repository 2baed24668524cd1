//! The reporter writes what the owner reads, from the board alone. It decides nothing.

mod exports;

use std::process::ExitCode;

use anyhow::Result;
use client::Board;
use proto::Role;
use service::Service;

fn main() -> ExitCode {
    service::run(Role::Reporter, report)
}

async fn report(service: Service) -> Result<()> {
    let board = Board::new(service.bus.clone(), Role::Reporter, None);
    let work = exports::keep_current(&board, &service.project);
    let ended = service.shutdown.run_until_cancelled(work).await;
    ended.unwrap_or(Ok(()))
}
