//! The kill switch needs no service, so it works when they do not.

use std::{fs, io::ErrorKind};

use anyhow::{Context, Result};
use project::Project;
use serde_json::json;

use crate::output;

pub(super) fn stop(project: &Project, json: bool) -> Result<()> {
    let path = project.stop_file();
    let create = fs::create_dir_all(project.exports()).and_then(|()| fs::write(&path, ""));
    create.with_context(|| format!("cannot create {}", path.display()))?;
    report(
        json,
        true,
        "Stopped. Nothing works until `pushloop resume`.",
    )
}

pub(super) fn resume(project: &Project, json: bool) -> Result<()> {
    match fs::remove_file(project.stop_file()) {
        Ok(()) => report(
            json,
            false,
            "Resumed. A run that was stopped needs `pushloop run --continue RUN`.",
        ),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            report(json, false, "It was not stopped.")
        }
        Err(error) => {
            Err(error).with_context(|| format!("cannot remove {}", project.stop_file().display()))
        }
    }
}

fn report(json: bool, stopped: bool, text: &str) -> Result<()> {
    if json {
        return output::json(&json!({"stopped": stopped}));
    }
    say!("{text}");
    Ok(())
}
