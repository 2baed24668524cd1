//! The kill switch. Every role watches the file itself, so it works with the board down.

use std::{
    io::{self, ErrorKind},
    path::PathBuf,
    time::Duration,
};

use crate::Project;

pub const STOP_REASON: &str = "the kill switch is on (.pushloop/STOP); `pushloop resume` lifts it";

const LOOK_EVERY: Duration = Duration::from_millis(200);

impl Project {
    pub fn stop_file(&self) -> PathBuf {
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
