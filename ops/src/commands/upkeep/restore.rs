//! Puts a backup in place. Nothing is deleted: what it replaces is moved aside.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use project::{Project, Service, State};
use repo::Store;
use serde_json::json;
use tokio::time::timeout;

use super::{
    backup::{self, DATABASE, STORE},
    lock,
};
use crate::{
    output,
    supervisor::{self, Endpoint, RESTORE_LOCK},
    wait,
};

const STOP_LIMIT: Duration = Duration::from_secs(30);

/// The database goes first and comes last. In between, the board refuses to start without one.
const REPLACED: [&str; 7] = [
    DATABASE,
    "board.db-wal",
    "board.db-shm",
    "board.db.damaged",
    "board.db.damaged-wal",
    STORE,
    "slots",
];

pub(crate) async fn restore(project: &Project, from: Option<PathBuf>, json: bool) -> Result<()> {
    let state = project.state();
    let from = match from {
        Some(from) => std::path::absolute(from)?,
        None => backup::list(state)?.pop().with_context(|| {
            let folder = state.backups();
            format!(
                "there is no backup in {}; name one with `pushloop restore DIR`",
                folder.display()
            )
        })?,
    };
    for demand in state.live_demands() {
        demand.context("nothing was changed, because a `pushloop run` may be going on")?;
    }
    let is_running = state
        .demanded()
        .is_some_and(|wants| !wants.backlog && !wants.roles.is_empty());
    ensure!(
        !is_running,
        "a `pushloop run` is going on; end it, then restore"
    );
    let _lock = lock::take(state).await?;
    fs::create_dir_all(state.backups())?;
    let draft = backup::private_draft(&state.backups())?;
    prepare(&from, draft.path()).await.with_context(|| {
        format!(
            "nothing was changed, because {} cannot be restored",
            from.display()
        )
    })?;
    let _stopped = timeout(STOP_LIMIT, stop_services(state)).await.context(
        "nothing was changed, because the services did not stop; end them and try again",
    )??;
    let aside = state
        .backups()
        .join(format!("replaced-{}", backup::timestamp()));
    swap(state, draft.path(), &aside)?;
    let (new, old) = (from.display(), aside.display());
    let words = format!("Restored {new}\nWhat it replaced is in {old}");
    output::result(json, json!({"restored": from, "replaced": aside}), words)
}

/// Works on a copy, so the backup itself stays as it is.
async fn prepare(from: &Path, draft: &Path) -> Result<()> {
    let database = draft.join(DATABASE);
    ensure!(
        from.join(DATABASE).is_file(),
        "it has no {DATABASE}; name a folder that `pushloop backup` made"
    );
    fs::copy(from.join(DATABASE), &database)?;
    // What an earlier restore moved aside may have its last writes here.
    if from.join("board.db-wal").is_file() {
        fs::copy(from.join("board.db-wal"), draft.join("board.db-wal"))?;
    }
    supervisor::run_board("--ready-to-restore", &[&database]).await?;
    File::open(&database)?.sync_all()?;
    Store::copy(&from.join(STORE), &draft.join(STORE)).await
}

/// The services come back by themselves once these locks are dropped.
async fn stop_services(state: &State) -> Result<[File; 2]> {
    let restoring = File::create(state.lock(RESTORE_LOCK))?;
    restoring.lock()?;
    let board = wait::until(|| {
        let running = Endpoint::read(state)?.unwrap_or_default();
        let is_bus_alone = running.services.iter().all(|it| it.role == Service::Bus);
        match running.leaving == 0 && is_bus_alone {
            true => state.try_lock("board-1"),
            false => Ok(None),
        }
    });
    Ok([board.await?, restoring])
}

fn swap(state: &State, draft: &Path, aside: &Path) -> Result<()> {
    fs::create_dir(aside)?;
    for name in REPLACED {
        if state.path().join(name).exists() {
            fs::rename(state.path().join(name), aside.join(name))?;
        }
    }
    fs::rename(draft.join(STORE), state.store())?;
    fs::rename(draft.join(DATABASE), state.database())?;
    Ok(File::open(state.path())?.sync_all()?)
}
