//! A backup, a collection and a restore each need the store to themselves.

use std::fs::File;

use anyhow::Result;
use client::Board;
use project::{Project, State};

use crate::{session, wait};

pub(super) async fn take(state: &State) -> Result<File> {
    wait::until(|| state.try_lock("upkeep")).await
}

/// A large board takes its time, so there is no limit on the wait.
pub(super) async fn with_board<T>(
    project: &Project,
    work: impl AsyncFnOnce(&Board) -> Result<T>,
) -> Result<T> {
    session::with_roles(project, &[], async |board| {
        let _lock = take(project.state()).await?;
        work(board).await
    })
    .await
}
