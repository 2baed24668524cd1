//! Ends a service's processes. Their supervisor starts new ones, wherever it runs.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use project::{Project, State};
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::{
    output,
    supervisor::{self, Endpoint},
};

const GRACE: Duration = Duration::from_secs(10);
const START_LIMIT: Duration = Duration::from_secs(30);

pub(super) async fn restart(project: &Project, role: &str, json: bool) -> Result<()> {
    let state = project.state();
    let old = pids(state, role);
    ensure!(
        !old.is_empty(),
        "the {role} is not running; `pushloop service logs {role}` may say why, and \
         `pushloop up` or `pushloop service install` starts it"
    );
    old.iter().copied().for_each(supervisor::ask_to_end);
    if timeout(GRACE, successors(state, role, &old)).await.is_err() {
        for pid in pids(state, role)
            .into_iter()
            .filter(|pid| old.contains(pid))
        {
            let _ = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGKILL);
        }
    }
    let new = timeout(START_LIMIT, successors(state, role, &old))
        .await
        .ok()
        .with_context(|| {
            format!("the {role} did not come back; see `pushloop service logs {role}`")
        })?;
    if json {
        return output::json(&json!({"role": role, "pids": new}));
    }
    say!("Restarted the {role}.");
    Ok(())
}

fn pids(state: &State, role: &str) -> Vec<u32> {
    let services = Endpoint::read(state).unwrap_or_default().services;
    let of_role = services.iter().filter(|service| service.role == role);
    of_role.map(|service| service.pid).collect()
}

async fn successors(state: &State, role: &str, old: &[u32]) -> Vec<u32> {
    loop {
        let now = pids(state, role);
        if now.len() >= old.len() && !now.iter().any(|pid| old.contains(pid)) {
            return now;
        }
        sleep(Duration::from_millis(50)).await;
    }
}
