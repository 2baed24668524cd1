//! What launchd and systemd have in common.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use project::Service;
use serde::Serialize;

/// A file that tells launchd or systemd about one service.
#[derive(Serialize)]
pub(super) struct Definition {
    pub(super) role: Service,
    /// What the service manager calls it.
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) content: String,
}

/// Runs the service manager, and fails with its own words.
pub(super) async fn manage(program: &str, arguments: &[&str]) -> Result<()> {
    let mut command = tokio::process::Command::new(program);
    let output = command.args(arguments).output().await;
    let output = output.with_context(|| format!("cannot start `{program}`"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`{program} {}` failed: {}",
        arguments.join(" "),
        complaint.trim()
    );
    Ok(())
}
