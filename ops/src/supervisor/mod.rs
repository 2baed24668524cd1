//! A supervisor runs services, restarts what dies, and keeps their logs short.
//!
//! Commands share one that runs what their holds want. Installed, each service has its own, which
//! is the job that launchd or systemd keeps alive.

mod bus;
mod children;
mod endpoint;
pub(crate) mod gate;
mod logs;
pub(crate) mod users;

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::PathBuf,
    process::Stdio,
    time::Duration,
};

use anyhow::Result;
use nix::unistd;
use project::{Config, Project, State, Wants};
use tokio::{
    process::{Child, Command},
    time::sleep,
};

use crate::commands::upkeep::daily;
use children::{Children, Name};
pub(crate) use children::{ask_to_end, own_path, program};
pub(crate) use endpoint::Endpoint;
pub(crate) use logs::{last_words, open_log};

/// While somebody holds this lock, nothing but the bus runs.
pub(crate) const RESTORE_LOCK: &str = "restore";

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Held,
    Installed(&'static str),
}

impl Scope {
    fn all() -> impl Iterator<Item = Scope> {
        [Scope::Held]
            .into_iter()
            .chain(State::SERVICES.map(Scope::Installed))
    }

    /// Of its lock and its log.
    fn name(self) -> String {
        match self {
            Scope::Held => "supervisor".to_owned(),
            Scope::Installed(service) => State::service_lock(service),
        }
    }

    fn endpoint(self, state: &State) -> PathBuf {
        state.path().join(match self {
            Scope::Held => "endpoint.json".to_owned(),
            Scope::Installed(service) => format!("endpoint-{service}.json"),
        })
    }

    /// A command waits on the shared one. An installed one mostly idles, for weeks.
    fn look_every(self) -> Duration {
        match self {
            Scope::Held => Duration::from_millis(50),
            Scope::Installed(_) => Duration::from_millis(200),
        }
    }
}

pub(crate) fn is_running(state: &State) -> bool {
    Scope::all().any(|scope| state.is_locked(&scope.name()))
}

/// Fails, with the remedy, if a program that these wants need is not installed.
pub(crate) fn check_programs(config: &Config, wants: &Wants) -> Result<()> {
    let private_bus = config.bus.url.is_empty().then_some("bus");
    let mut roles = private_bus
        .into_iter()
        .chain(["board"])
        .chain(wants.roles.iter().map(String::as_str));
    roles.try_for_each(|role| children::program(role).map(drop))
}

/// A short digest of each variable of ours that changes what the services do.
pub(crate) fn variables(config: &Config) -> BTreeMap<String, String> {
    let keys = config
        .models()
        .into_iter()
        .filter_map(|model| model.api_key_secret);
    let github = ["GH_CONFIG_DIR", "GH_HOST", "GH_REPO", "GH_TOKEN"].map(String::from);
    let names = keys
        .chain(github)
        .chain(config.sandbox.env_passthrough.iter().cloned());
    let digests = names.filter_map(|name| {
        let digest = proto::blob_hash(env::var_os(&name)?.as_encoded_bytes());
        Some((name, digest[..4].to_owned()))
    });
    digests.collect()
}

/// Runs what commands hold, until the last lets go or installed services take over.
pub(crate) async fn supervise(project: &Project) -> Result<()> {
    match project.state().try_lock(&Scope::Held.name())? {
        Some(lock) => run(project, Scope::Held, lock).await,
        None => Ok(()),
    }
}

/// Runs one installed service, until it is told to end.
pub(crate) async fn serve(project: &Project, service: &'static str) -> Result<()> {
    let (state, scope) = (project.state(), Scope::Installed(service));
    unistd::dup2_stderr(open_log(state, &scope.name())?)?;
    loop {
        if let Some(lock) = state.try_lock(&scope.name())? {
            return run(project, scope, lock).await;
        }
        sleep(scope.look_every()).await;
    }
}

async fn run(project: &Project, scope: Scope, lock: std::fs::File) -> Result<()> {
    let state = project.state();
    // Away from the terminal: Ctrl-C is for the command, and no child may prompt.
    // launchd and systemd have done this already.
    if unistd::getpgrp() != unistd::getpid() {
        unistd::setsid()?;
    }
    service::start_logging();
    let terminated = service::on_termination()?;
    let mut lifeline = lifeline()?;
    let crashed = Endpoint::withdraw(state, scope);
    let mut children = Children::new(project.clone());
    let work = async {
        if scope != Scope::Held {
            while state.is_locked(&Scope::Held.name()) {
                sleep(scope.look_every()).await;
            }
            if scope == Scope::Installed("bus") {
                bus::choose(project)?;
            }
        } else if !state.has_installed_services() {
            bus::choose(project)?;
            match state.outside_bus() {
                Some(_) => bus::try_outside(state).await?,
                None => children.adopt(Name::bus(), bus::start(project, crashed).await?),
            }
        }
        let has_board = matches!(scope, Scope::Held | Scope::Installed("board"));
        tokio::select! {
            () = tend(project, scope, &mut children) => Ok(()),
            () = daily::keep_up(project), if has_board => Ok(()),
        }
    };
    let result = terminated.run_until_cancelled(work).await.unwrap_or(Ok(()));
    Endpoint::withdraw(state, scope);
    children.stop_all().await;
    // Waiting closes its input.
    lifeline.wait().await?;
    // Held until the process is gone, so whoever waits for it finds nothing left running.
    std::mem::forget(lock);
    result
}

/// Ends our whole process group once we are gone, even after `kill -9`.
fn lifeline() -> Result<Child> {
    let script = "read _; trap '' TERM; kill -TERM 0; kill -CONT 0";
    Ok(Command::new("/bin/sh")
        .args(["-c", script])
        .stdin(Stdio::piped())
        .spawn()?)
}

async fn tend(project: &Project, scope: Scope, children: &mut Children) {
    let state = project.state();
    let mut published = None;
    loop {
        let services = match scope {
            Scope::Installed(service) => BTreeSet::from([service.to_owned()]),
            Scope::Held if state.has_installed_services() => return,
            Scope::Held => {
                // A new command takes its hold and then reads the endpoint, so we do the reverse.
                let wants = state.demanded().or_else(|| {
                    Endpoint::withdraw(state, scope);
                    published = None;
                    state.demanded()
                });
                let Some(mut wants) = wants else { return };
                wants.roles.extend(["bus", "board"].map(String::from));
                wants.roles
            }
        };
        let mut names = names(&services, &project.config());
        if state.outside_bus().is_some() {
            names.retain(|name| *name != Name::bus());
        }
        if serves_machines(state, scope, &services) {
            names.extend(names_for_machines(project));
        }
        if state.is_locked(RESTORE_LOCK) {
            names.retain(|name| *name == Name::bus());
        }
        children.converge(&names).await;
        children.update_gate();
        children.rotate_logs();
        logs::rotate(state, &scope.name());
        let endpoint = children.endpoint();
        // A full disk must not end the services, so a failure is only tried again.
        if published.as_ref() != Some(&endpoint) && endpoint.publish(state, scope).is_ok() {
            published = Some(endpoint);
        }
        sleep(scope.look_every()).await;
    }
}

/// Other machines work while this one does, or would if it had a builder.
fn serves_machines(state: &State, scope: Scope, services: &BTreeSet<String>) -> bool {
    services.contains("builder")
        || (scope == Scope::Held && state.demanded().is_some_and(|wants| wants.backlog))
}

fn names_for_machines(project: &Project) -> Vec<Name> {
    let state = project.state();
    match project.config().bus.listen {
        Some(_) => vec![Name::gate(), Name::relay()],
        None if state.outside_bus().is_some() && state.has_invited_machines() => {
            vec![Name::relay()]
        }
        None => Vec::new(),
    }
}

fn names(services: &BTreeSet<String>, config: &Config) -> Vec<Name> {
    let mut names = Vec::new();
    for role in services {
        let slots = match role.as_str() {
            "builder" => config.builder.slots,
            "critic" => config.critic.slots,
            _ => 1,
        };
        names.extend((1..=slots).map(|slot| Name {
            role: role.clone(),
            slot,
        }));
    }
    names
}
