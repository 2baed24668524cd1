//! One supervisor for each project: it runs what the live holds want, and restarts what dies.

mod bus;
mod children;
mod endpoint;
mod logs;

use std::{fs::File, process::Stdio, time::Duration};

use anyhow::Result;
use project::{Config, Project, State, Wants};
use tokio::process::{Child, Command};

use children::{Children, Name};
pub(crate) use endpoint::Endpoint;
pub(crate) use logs::{last_words, open_log};

const LOCK: &str = "supervisor";
const LOOK_EVERY: Duration = Duration::from_millis(50);

pub(crate) fn is_running(state: &State) -> bool {
    File::open(state.lock(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

/// Fails, with the remedy, if a program that these wants need is not installed.
pub(crate) fn check_programs(wants: &Wants) -> Result<()> {
    let mut roles = ["bus", "board"]
        .into_iter()
        .chain(wants.roles.iter().map(String::as_str));
    roles.try_for_each(|role| children::program(role).map(drop))
}

pub(crate) async fn supervise(project: &Project) -> Result<()> {
    let state = project.state();
    let lock = File::create(state.lock(LOCK))?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    // Away from the terminal: Ctrl-C is for the command, and no child may prompt.
    nix::unistd::setsid()?;
    service::start_logging();
    let terminated = service::on_termination()?;
    let mut lifeline = lifeline()?;
    let crashed = Endpoint::withdraw(state);
    let mut children = Children::new(project.clone());
    let work = async {
        children.adopt(Name::bus(), bus::start(project, crashed).await?);
        tend(project, &mut children).await
    };
    let result = terminated.run_until_cancelled(work).await.unwrap_or(Ok(()));
    Endpoint::withdraw(state);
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

async fn tend(project: &Project, children: &mut Children) -> Result<()> {
    let state = project.state();
    let mut published = None;
    loop {
        // A new command takes its hold and then reads the endpoint, so we do the reverse.
        let wants = state.wanted().or_else(|| {
            Endpoint::withdraw(state);
            published = None;
            state.wanted()
        });
        let Some(wants) = wants else { return Ok(()) };
        children.converge(&names(&wants, &project.config()));
        let endpoint = children.endpoint();
        if published.as_ref() != Some(&endpoint) {
            endpoint.publish(state)?;
            published = Some(endpoint);
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

fn names(wants: &Wants, config: &Config) -> Vec<Name> {
    let mut names = vec![Name::bus(), Name::board()];
    for role in &wants.roles {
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
