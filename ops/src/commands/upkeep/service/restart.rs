//! Ends a service's processes. Their supervisor starts new ones, wherever it runs.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::sys::signal::Signal;
use project::{Project, Service, State};
use serde_json::json;
use tokio::time::timeout;

use crate::{
    output,
    supervisor::{self, Endpoint},
    wait,
};

const GRACE: Duration = Duration::from_secs(10);
const START_LIMIT: Duration = Duration::from_secs(30);

pub(super) async fn restart(project: &Project, role: Service, json: bool) -> Result<()> {
    let state = project.state();
    let old = Endpoint::pids(state, role)?;
    ensure!(
        !old.is_empty(),
        "the {role} is not running; `pushloop service logs {role}` may say why, and \
         `pushloop up` or `pushloop service install` starts it"
    );
    old.iter().copied().for_each(supervisor::ask_to_end);
    if timeout(GRACE, successors(state, role, &old)).await.is_err() {
        for pid in Endpoint::pids(state, role)? {
            if old.contains(&pid) {
                let _ = supervisor::signal(pid, Signal::SIGKILL);
            }
        }
    }
    let new = timeout(START_LIMIT, successors(state, role, &old))
        .await
        .ok();
    let new = new.with_context(|| {
        format!("the {role} did not come back; see `pushloop service logs {role}`")
    })??;
    let data = json!({"role": role, "pids": new});
    output::result(json, data, format!("Restarted the {role}."))
}

async fn successors(state: &State, role: Service, old: &[u32]) -> Result<Vec<u32>> {
    let are_new = |now: &Vec<u32>| now.len() >= old.len() && !now.iter().any(|it| old.contains(it));
    wait::until(|| Ok(Some(Endpoint::pids(state, role)?).filter(are_new))).await
}
