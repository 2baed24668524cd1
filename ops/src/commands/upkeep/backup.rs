//! A backup is a folder with a copy of the database and one of our bare repository.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use client::{Answer, Board};
use project::{Project, State};
use proto::{BackupReport, BackupRequest};
use repo::Store;
use serde_json::json;

use crate::output;

pub(super) const DATABASE: &str = "board.db";
pub(super) const STORE: &str = "repo.git";
const DRAFT_PREFIX: &str = ".draft-";

pub(super) async fn backup(project: &Project, to: Option<PathBuf>, json: bool) -> Result<()> {
    let path = match to {
        Some(path) => std::path::absolute(path)?,
        None => project.state().backups().join(timestamp()),
    };
    let report = super::in_turn(project, async |board| make(project, board, &path).await);
    let BackupReport { schema, cards } = report.await?;
    if json {
        return output::json(&json!({"path": path, "schema": schema, "cards": cards}));
    }
    say!(
        "Backed up the board (schema {schema}, cards: {cards}) to {}",
        path.display()
    );
    Ok(())
}

/// Names that start with this sort by age.
pub(super) fn timestamp() -> String {
    jiff::Timestamp::now()
        .strftime("%Y%m%dT%H%M%S%.3fZ")
        .to_string()
}

/// The folder appears only once it is whole.
pub(super) async fn make(project: &Project, board: &Board, path: &Path) -> Result<BackupReport> {
    let shown = path.display();
    ensure!(!path.exists(), "{shown} exists already; name a new folder");
    let make = async {
        let parent = path.parent().context("it needs a parent folder")?;
        fs::create_dir_all(parent)?;
        let draft = private_draft(parent)?;
        let request = BackupRequest {
            path: draft.path().join(DATABASE).to_string_lossy().into_owned(),
        };
        let report = board.rpc().backup(request).await.answer()?;
        // After the database, so that it has every commit that the database names.
        Store::copy(project.store().await?.path(), &draft.path().join(STORE)).await?;
        fs::rename(draft.path(), path)?;
        anyhow::Ok(report)
    };
    make.await
        .with_context(|| format!("cannot back up to {shown}"))
}

pub(super) fn private_draft(parent: &Path) -> Result<tempfile::TempDir> {
    let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let mut builder = tempfile::Builder::new();
    Ok(builder
        .prefix(DRAFT_PREFIX)
        .permissions(private)
        .tempdir_in(parent)?)
}

fn entries(state: &State) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(state.backups())
        .into_iter()
        .flatten()
        .flatten()
}

/// The backups in the state folder, oldest first.
pub(super) fn list(state: &State) -> Vec<PathBuf> {
    let dated = entries(state).filter(|entry| {
        let name = entry.file_name();
        name.as_encoded_bytes()
            .first()
            .is_some_and(u8::is_ascii_digit)
    });
    let mut backups: Vec<PathBuf> = dated.map(|entry| entry.path()).collect();
    backups.sort();
    backups
}

/// Removes what a backup or restore that was killed left behind.
pub(super) fn remove_drafts(state: &State) -> Result<()> {
    entries(state)
        .filter(|entry| {
            entry
                .file_name()
                .to_string_lossy()
                .starts_with(DRAFT_PREFIX)
        })
        .try_for_each(|entry| repo::remove_tree(&entry.path()))
}
