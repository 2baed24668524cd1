//! Copying a live board, and making a copy fit to take its place.

use std::{
    fs::{self, File},
    path::Path,
};

use anyhow::Context;
use project::Config;
use proto::{BackupReport, Role};

use crate::{
    database::{self, read_only},
    error::{Error, Result},
    txn::Settings,
    writer::{Keeper, now},
};

/// The copy appears under its name only once it is whole and on the disk.
pub(super) fn copy(source: &Path, path: &Path) -> Result<BackupReport> {
    if !path.exists() {
        let draft = path.with_added_extension("draft");
        let _ = fs::remove_file(&draft);
        read_only(source)?.execute("VACUUM INTO ?", [draft.to_string_lossy()])?;
        let synced = File::open(&draft).and_then(|file| file.sync_all());
        let placed = synced.and_then(|()| fs::rename(&draft, path));
        placed.map_err(|error| Error::NotSaved(format!("{}: {error}", path.display())))?;
    }
    let copy = read_only(path)?;
    Ok(BackupReport {
        schema: copy.pragma_query_value(None, "user_version", |row| row.get(0))?,
        cards: copy.query_row("SELECT count(*) FROM cards WHERE NOT is_job", [], |row| {
            row.get(0)
        })?,
    })
}

/// Checks and migrates a copy, and hands its claims back: no backup holds their worktrees.
pub(crate) fn make_ready_to_restore(path: &Path) -> anyhow::Result<()> {
    let db = database::open_existing(path)?;
    let mut keeper = Keeper::new(db, Settings::from(&Config::default()));
    let handed_back = keeper.attempt(Role::Board, now(), |txn| {
        txn.hand_all_back("the board was restored from a backup")
    });
    handed_back.context("its claims cannot be handed back")
}
