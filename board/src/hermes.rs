//! Reads the kanban database of Hermes Agent, for `pushloop import hermes`.

mod convert;
mod order;
mod rows;
mod snapshot;

use std::{
    io::{Write, stdout},
    path::Path,
};

use anyhow::{Context, Result};
use project::Project;
use prost::Message;
use rusqlite::Connection;

/// Writes a `ForeignBoard` to standard output.
#[tokio::main(flavor = "current_thread")]
pub(crate) async fn print(path: &Path, project: &Path) -> Result<()> {
    let masker = Project::open(project).await?.masker();
    let read = || {
        let folder = tempfile::tempdir()?;
        let copy = Connection::open(snapshot::copy(path, folder.path())?)?;
        rows::read(&copy)
    };
    let mut rows = read().with_context(|| format!("cannot import {}", path.display()))?;
    // Masked before it is cut, or the cut could leave half a secret that no longer matches.
    for text in rows.free_texts() {
        *text = masker.mask(text);
    }
    Ok(stdout().write_all(&convert::board(rows).encode_to_vec())?)
}
