//! Starts one process of a service.

use std::{fmt, process::Stdio};

use anyhow::{Context, Result};
use project::{Project, Service};
use tokio::process::{Child, Command};

use super::{entrance, logs::open_log, programs::program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    pub(super) service: Service,
    pub(super) slot: u8,
}

impl Name {
    pub(super) fn first(service: Service) -> Name {
        Name { service, slot: 1 }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.slot {
            1 => self.service.fmt(f),
            slot => write!(f, "{}-{slot}", self.service),
        }
    }
}

pub(super) fn spawn(project: &Project, name: Name) -> Result<Child> {
    use Service::*;
    let (state, mut command) = (project.state(), Command::new(program(name.service)?));
    match name.service {
        Bus => {
            command.arg("--config").arg(state.bus_config());
            // One thread carries all that the board can answer, and more only take its CPU.
            command.env("GOMAXPROCS", "1");
        }
        Entrance => {
            entrance::configure(project, None)?;
            command.arg("--config").arg(state.entrance_config());
        }
        Board | Driver | Builder | Critic | Reporter | Relay => {
            command.args((name.service == Relay).then_some("relay"));
            command.arg("-C").arg(project.root());
            command.args(["--slot", &name.slot.to_string()]);
        }
    }
    // An installed service has no shell to take it from, and a daemon has no keychain.
    match state.vault().get("GH_TOKEN") {
        Ok(token) => {
            command.envs(token.map(|token| ("GH_TOKEN", token)));
        }
        Err(error) => tracing::warn!("the {name} gets no GH_TOKEN: {error}"),
    }
    command.stdin(Stdio::null()).stdout(Stdio::null());
    let started = command.stderr(open_log(state, &name.to_string())?).spawn();
    started.with_context(|| format!("cannot start the {name}"))
}
