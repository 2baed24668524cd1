//! The kill switch. Every role watches the file itself, so it works with the board down.

use std::{
    fs,
    io::{self, ErrorKind},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result};

use crate::{Project, write_export};

pub const STOP_REASON: &str = "the kill switch is on (.pushloop/STOP); `pushloop resume` lifts it";

const LOOK_EVERY: Duration = Duration::from_millis(200);

impl Project {
    pub fn stop(&self) -> Result<()> {
        write_export(&self.stop_file(), b"")
    }

    /// Whether the switch was on.
    pub fn resume(&self) -> Result<bool> {
        match fs::remove_file(self.stop_file()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed
                .map(|()| true)
                .context("cannot remove .pushloop/STOP"),
        }
    }

    fn stop_file(&self) -> PathBuf {
        self.exports().join("STOP")
    }

    /// A switch that cannot be looked at counts as on.
    pub fn is_stopped(&self) -> bool {
        let is_absent = |error: io::Error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        };
        !self.stop_file().symlink_metadata().is_err_and(is_absent)
    }

    pub async fn until_stopped(&self) {
        while !self.is_stopped() {
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    pub async fn until_resumed(&self) {
        while self.is_stopped() {
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }
}
