//! The project's private `nats-server`, on loopback.

use std::{
    env,
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use project::{Project, State};
use proto::{Role, subject};
use tokio::{
    process::Child,
    time::{Instant, sleep},
};

use super::children::{self, Name};

const DEFAULT_PORT: u16 = 4222;
const START_TRIES: usize = 5;
const START_LIMIT: Duration = Duration::from_secs(20);
const LOOK_EVERY: Duration = Duration::from_millis(10);

pub(super) fn program() -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    // Debian installs it in /usr/sbin, which is not on an ordinary user's PATH.
    let beside = env::split_paths(&path).filter(|folder| folder.ends_with("bin"));
    let beside = beside.map(|folder| folder.with_file_name("sbin"));
    let folders = env::join_paths(env::split_paths(&path).chain(beside))?;
    which::which_in("nats-server", Some(folders), "/").ok().context(
        "nats-server is not installed; run `apt-get install nats-server` or `brew install nats-server`",
    )
}

/// With `same_port`, others may still be looking for the bus where it was, so that is tried first.
pub(super) async fn start(project: &Project, same_port: bool) -> Result<Child> {
    let state = project.state();
    let old = state.bus_port().filter(|_| same_port);
    let deadline = Instant::now() + Duration::from_secs(2);
    while old.is_some_and(|port| free(port).is_none()) && Instant::now() < deadline {
        sleep(LOOK_EVERY).await;
    }
    // Another program can take a port between our look and the server's start.
    for _ in 0..START_TRIES {
        let port = choose_port(project.config().bus.port, old)?;
        project::write_atomically(&state.bus_config(), config(state, port)?.as_bytes())?;
        state.set_bus_port(port)?;
        let mut child = children::spawn(project, &Name::bus())?;
        if answers(state, &mut child).await? {
            return Ok(child);
        }
        child.kill().await?;
    }
    bail!(
        "nats-server did not start; see {}",
        state.logs().join("bus.log").display()
    )
}

fn choose_port(configured: Option<u16>, old: Option<u16>) -> Result<u16> {
    let candidates = match configured {
        None => vec![old, Some(DEFAULT_PORT), Some(0)],
        Some(0) => vec![old, Some(0)],
        port => vec![port],
    };
    candidates.into_iter().flatten().find_map(free).with_context(|| {
        let port = configured.unwrap_or(DEFAULT_PORT);
        format!("port {port} is taken; set `bus.port` in pushloop.toml to another, or to 0 for any free one")
    })
}

fn free(port: u16) -> Option<u16> {
    Some(
        TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .ok()?
            .local_addr()
            .ok()?
            .port(),
    )
}

/// Logging in shows that the server on the port is ours.
async fn answers(state: &State, child: &mut Child) -> Result<bool> {
    let (login, deadline) = (state.login(Role::Observer)?, Instant::now() + START_LIMIT);
    while child.try_wait()?.is_none() && Instant::now() < deadline {
        if proto::connect(&login).await.is_ok() {
            return Ok(true);
        }
        sleep(LOOK_EVERY).await;
    }
    Ok(false)
}

fn config(state: &State, port: u16) -> Result<String> {
    let mut users = Vec::new();
    for &role in Role::ALL {
        let (publish, subscribe) = rights(role);
        users.push(serde_json::json!({
            "user": role.name(),
            "password": state.password(role)?,
            "permissions": {"publish": publish, "subscribe": subscribe},
        }));
    }
    let config = serde_json::json!({
        "listen": format!("127.0.0.1:{port}"),
        "authorization": {"users": users, "timeout": 10},
    });
    Ok(serde_json::to_string_pretty(&config)?)
}

/// What a role may publish to, and subscribe to. The board tells callers apart by these alone.
fn rights(role: Role) -> (Vec<String>, Vec<String>) {
    let inbox = |role| format!("{}.>", subject::inbox(role));
    let discovery = "$SRV.>".to_owned();
    // Where answers to `$SRV.PING` go: a stock client's inbox, or the observer's.
    let mut publish = vec!["_INBOX.>".to_owned(), inbox(Role::Observer)];
    match role {
        Role::Observer => (vec![discovery], vec![">".to_owned()]),
        Role::Board => {
            publish.extend(
                Role::ALL
                    .iter()
                    .filter(|&&other| other != Role::Observer)
                    .copied()
                    .map(inbox),
            );
            publish.push(subject::ALL_EVENTS.to_owned());
            (publish, vec![subject::ALL_RPCS.to_owned(), discovery])
        }
        _ => {
            publish.push(subject::rpc(role, "*"));
            (
                publish,
                vec![inbox(role), subject::ALL_EVENTS.to_owned(), discovery],
            )
        }
    }
}
