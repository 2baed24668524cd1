//! The kill switch needs no service, so it works when they do not.

use std::{fs, io::ErrorKind};

use anyhow::{Context, Result};
use project::Project;
use serde_json::json;

use crate::output;

pub(crate) fn stop(project: &Project, json: bool) -> Result<()> {
    let path = project.stop_file();
    let create = fs::create_dir_all(project.exports()).and_then(|()| fs::write(&path, ""));
    create.with_context(|| format!("cannot create {}", path.display()))?;
    let words = "Stopped. Nothing works until `pushloop resume`.";
    output::result(json, json!({"stopped": true}), words)
}

pub(crate) fn resume(project: &Project, json: bool) -> Result<()> {
    let path = project.stop_file();
    let words = match fs::remove_file(&path) {
        Ok(()) => "Resumed. A run that was stopped needs `pushloop run --continue RUN`.",
        Err(error) if error.kind() == ErrorKind::NotFound => "It was not stopped.",
        Err(error) => return Err(error).context(format!("cannot remove {}", path.display())),
    };
    output::result(json, json!({"stopped": false}), words)
}
