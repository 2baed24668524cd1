//! The `nats-server` that other machines connect to, on `bus.listen` and only with TLS.
//!
//! It is a second server, whose only users are the machines and the relay. So the roles' own bus
//! and passwords stay on loopback, and opening or closing the entrance disturbs no work.

use std::{
    fs,
    io::ErrorKind,
    net::{SocketAddr, TcpListener},
};

use anyhow::{Context, Result};
use nix::sys::signal::Signal;
use project::{PINNED_NAME, Project, State, write_atomically};
use proto::Role;
use serde_json::{Value, json};

use super::{
    endpoint::Endpoint,
    signals::{ask_to_end, signal},
    users,
};

/// The entrance's certificate in PEM, made on first use. It signs itself, and invitations pin it.
pub(crate) fn certificate(state: &State) -> Result<String> {
    let path = state.entrance_certificate();
    state.make_once(&path, || {
        let made = rcgen::generate_simple_self_signed([PINNED_NAME.to_owned()])?;
        write_atomically(
            &state.entrance_key(),
            made.signing_key.serialize_pem().as_bytes(),
        )?;
        write_atomically(&path, made.cert.pem().as_bytes())
    })?;
    Ok(fs::read_to_string(path)?)
}

/// Says now what the server would otherwise say only in its log.
pub(crate) fn check_address(state: &State, listen: SocketAddr) -> Result<()> {
    match TcpListener::bind(listen) {
        // While services run, it is most likely our own entrance that has the port.
        Err(error) if error.kind() == ErrorKind::AddrInUse && Endpoint::read(state)?.is_some() => Ok(()),
        bound => bound.map(drop).with_context(|| {
            format!("set bus.listen to an address of this host with a free port; cannot listen on {listen}")
        }),
    }
}

fn config(state: &State, listen: SocketAddr) -> Result<Value> {
    certificate(state)?;
    let mut users = users::of_machines(state)?;
    users.push(users::of_role(state, Role::Relay, Role::Relay.name())?);
    Ok(json!({
        "listen": listen.to_string(),
        "tls": {"cert_file": state.entrance_certificate(), "key_file": state.entrance_key(), "timeout": 10},
        "authorization": {"users": users, "timeout": 20},
    }))
}

/// Brings the server's config up to date, and tells the server, if it runs as `pid`.
pub(super) fn configure(project: &Project, pid: Option<u32>) -> Result<()> {
    let state = project.state();
    let listen = project
        .config()
        .bus
        .listen
        .context("bus.listen is not set")?;
    let new = config(state, listen)?;
    let old = fs::read(state.entrance_config()).unwrap_or_default();
    let old: Value = serde_json::from_slice(&old).unwrap_or_default();
    if old == new {
        return Ok(());
    }
    write_atomically(&state.entrance_config(), &serde_json::to_vec_pretty(&new)?)?;
    match pid {
        // A reload cuts off the users that are gone, but cannot change the address.
        Some(pid) if old["listen"] == new["listen"] => signal(pid, Signal::SIGHUP)?,
        Some(pid) => ask_to_end(pid),
        None => {}
    }
    Ok(())
}
