//! Keeps the state folder small. The board says what is still needed.

use std::{fs, path::Path, time::Duration};

use anyhow::Result;
use client::{Answer, Board};
use project::{Project, State};
use proto::CollectRequest;
use repo::Store;
use serde::Serialize;

use crate::output;

/// So many fit in a message. The rest wait for the next collection.
const PINS_ASKED_MAX: usize = 100_000;

#[derive(Debug, Serialize)]
pub(super) struct Removed {
    worktrees: usize,
    transcript_entries: u64,
    blobs: u64,
    events: u64,
    pinned_commits: usize,
}

pub(super) async fn gc(project: &Project, json: bool) -> Result<()> {
    let removed = super::in_turn(project, async |board| {
        collect(project, board, Duration::ZERO).await
    });
    let removed = removed.await?;
    if json {
        return output::json(&removed);
    }
    say!("Removed");
    say!("  worktrees           {}", removed.worktrees);
    say!("  transcript entries  {}", removed.transcript_entries);
    say!("  blobs               {}", removed.blobs);
    say!("  events              {}", removed.events);
    say!("  pinned commits      {}", removed.pinned_commits);
    Ok(())
}

/// A slot that was used within `spare_for` keeps its worktree, and so its build caches.
pub(super) async fn collect(
    project: &Project,
    board: &Board,
    spare_for: Duration,
) -> Result<Removed> {
    let (state, store) = (project.state(), project.store().await?);
    super::backup::remove_drafts(state)?;
    // Locked before the board is asked, so that no work can start in one after its answer.
    let mut idle = lock_idle_slots(state, spare_for)?;
    let mut pinned_attempts = store.pinned_attempts().await?;
    pinned_attempts.sort_unstable();
    pinned_attempts.truncate(PINS_ASKED_MAX);
    let history = project.config().backup.history;
    let request = CollectRequest {
        id: proto::random_hex(8),
        history_millis: u64::try_from(history.as_millis()).unwrap_or(u64::MAX),
        pinned_attempts,
    };
    let report = board.rpc().collect(request).await.answer()?;
    idle.retain(|(slot, _)| !report.slots_in_use.contains(slot));
    let worktrees = idle.len();
    for (slot, _lock) in idle {
        remove_workspace(state, &store, &slot)?;
    }
    let pinned_commits = store.unpin(&report.expired_attempts).await?;
    store.pack(!report.landing).await?;
    Ok(Removed {
        worktrees,
        transcript_entries: report.transcript_entries,
        blobs: report.blobs,
        events: report.events,
        pinned_commits,
    })
}

fn lock_idle_slots(state: &State, spare_for: Duration) -> Result<Vec<(String, fs::File)>> {
    let mut idle = Vec::new();
    for entry in fs::read_dir(state.workspaces())
        .into_iter()
        .flatten()
        .flatten()
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_a_slots = state.lock(&name).exists();
        if is_a_slots && unused_for(&entry.path()) >= spare_for {
            idle.extend(state.try_lock(&name)?.map(|lock| (name, lock)));
        }
    }
    Ok(idle)
}

/// Each attempt makes a new temp folder there.
fn unused_for(workspace: &Path) -> Duration {
    let changed = workspace
        .symlink_metadata()
        .and_then(|found| found.modified());
    changed
        .ok()
        .and_then(|time| time.elapsed().ok())
        .unwrap_or_default()
}

fn remove_workspace(state: &State, store: &Store, slot: &str) -> Result<()> {
    repo::remove_tree(&state.workspace(slot))?;
    store.forget_worktree(slot)
}
