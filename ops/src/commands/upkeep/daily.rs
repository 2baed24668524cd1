//! The automatic backup and clean-up, done by the supervisor that runs the board.

use std::{fs, time::Duration};

use anyhow::Result;
use client::Board;
use jiff::Timestamp;
use project::{Project, State};
use proto::Role;
use tokio::time::{Instant, sleep};

use super::{backup, gc, lock};

const SUFFIX: &str = "-auto";
const LOOK_EVERY: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(15 * 60);
/// A board that does not answer for this long is down, and `restore` may be waiting for the lock.
const PATIENCE: Duration = Duration::from_secs(10 * 60);

pub(crate) async fn keep_up(project: &Project) {
    let mut not_before = Instant::now();
    loop {
        sleep(LOOK_EVERY).await;
        if Instant::now() >= not_before
            && let Err(error) = do_if_due(project).await
        {
            tracing::error!("the automatic backup and clean-up: {error:#}");
            not_before = Instant::now() + RETRY_AFTER.min(project.config().backup.every);
        }
    }
}

/// A clock that was set far back must not put it off for that long.
fn is_due(last: i64, now: i64, every: Duration) -> bool {
    u128::from(now.abs_diff(last)) >= every.as_millis()
}

async fn do_if_due(project: &Project) -> Result<()> {
    let state = project.state();
    // A command that only reads the board would end in the middle of it.
    let is_working = |wants: project::Wants| wants.backlog || !wants.roles.is_empty();
    if !state.wanted().is_some_and(is_working) {
        return Ok(());
    }
    let (stamp, now) = (
        state.path().join("upkeep-at"),
        Timestamp::now().as_millisecond(),
    );
    // A new project has no stamp, and nothing to back up yet. With a damaged one, it is due.
    if stamp.try_exists()? {
        let last = fs::read_to_string(&stamp).unwrap_or_default().parse();
        if last.is_ok_and(|last| !is_due(last, now, project.config().backup.every)) {
            return Ok(());
        }
        back_up_and_collect(project).await?;
    }
    project::write_atomically(&stamp, now.to_string().as_bytes())
}

async fn back_up_and_collect(project: &Project) -> Result<()> {
    let (state, config) = (project.state(), project.config());
    let bus = proto::connect(&state.login(Role::Owner)?).await?;
    let board = Board::new(bus, Role::Owner, Some(PATIENCE));
    // Wait for the board before taking the lock, which `restore` needs when the board is damaged.
    board.questions().await?;
    let _lock = lock::take(state).await?;
    let mut backed_up = Ok(());
    if config.backup.keep > 0 {
        let path = state.backups().join(backup::timestamp() + SUFFIX);
        let made = backup::make(project, &board, &path).await;
        backed_up = made.and_then(|_| keep_newest(state, config.backup.keep as usize));
    }
    // Even after a failed backup, for which a full disk is the likeliest reason.
    let removed = gc::collect(project, &board, config.backup.history).await?;
    tracing::info!("cleaned up: {removed:?}");
    backed_up
}

/// The owner's own backups are never removed.
fn keep_newest(state: &State, keep: usize) -> Result<()> {
    let mut automatic = backup::list(state)?;
    automatic.retain(|path| path.to_string_lossy().ends_with(SUFFIX));
    let mut old = automatic.iter().rev().skip(keep);
    old.try_for_each(|path| repo::remove_tree(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_due_after_a_day_and_after_the_clock_went_back_a_day() {
        let (hour, day) = (3_600_000, Duration::from_secs(86_400));
        let due = [23, 24, -1, -24].map(|hours| is_due(100 * hour, (100 + hours) * hour, day));
        assert_eq!(due, [false, true, false, true]);
    }
}
