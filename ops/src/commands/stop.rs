//! The kill switch needs no service, so it works when they do not.

use anyhow::Result;
use project::Project;
use serde_json::json;

use crate::output;

pub(crate) fn stop(project: &Project, json: bool) -> Result<()> {
    project.stop()?;
    let words = "Stopped. Nothing works until `pushloop resume`.";
    output::result(json, json!({"stopped": true}), words)
}

pub(crate) fn resume(project: &Project, json: bool) -> Result<()> {
    let words = match project.resume()? {
        true => "Resumed. A run that was stopped needs `pushloop run --continue RUN`.",
        false => "It was not stopped.",
    };
    output::result(json, json!({"stopped": false}), words)
}
