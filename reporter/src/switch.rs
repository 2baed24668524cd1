//! The kill switch, for `/stop` and the page. It needs no board.

use std::{fs, io::ErrorKind};

use anyhow::{Context, Result};
use project::{Project, write_export};

pub(crate) fn stop(project: &Project) -> Result<()> {
    write_export(&project.stop_file(), b"")
}

pub(crate) fn resume(project: &Project) -> Result<()> {
    match fs::remove_file(project.stop_file()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.context("cannot remove .pushloop/STOP"),
    }
}
