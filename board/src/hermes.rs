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
use prost::Message;
use rusqlite::Connection;

/// Writes a `ForeignBoard` to standard output.
pub(crate) fn print(path: &Path) -> Result<()> {
    let read = || {
        let folder = tempfile::tempdir()?;
        let copy = Connection::open(snapshot::copy(path, folder.path())?)?;
        rows::read(&copy)
    };
    let rows = read().with_context(|| format!("cannot import {}", path.display()))?;
    Ok(stdout().write_all(&convert::board(rows).encode_to_vec())?)
}
