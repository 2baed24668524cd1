//! The users of a `nats-server`, and what each may publish and subscribe to.
//!
//! The board and the relay tell their callers apart by these permissions alone.

use anyhow::Result;
use project::State;
use proto::{Caller, Role, subject};
use serde_json::{Value, json};

struct Rights {
    publish: Vec<String>,
    subscribe: Vec<String>,
}

fn user(name: &str, password: &str, Rights { publish, subscribe }: Rights) -> Value {
    json!({
        "user": name,
        "password": password,
        "permissions": {"publish": publish, "subscribe": subscribe},
    })
}

pub(super) fn of_role(state: &State, role: Role, name: &str) -> Result<Value> {
    Ok(user(name, &state.password(role)?, rights(role)))
}

pub(crate) fn of_roles(state: &State, name: impl Fn(Role) -> String) -> Result<Vec<Value>> {
    let roles = Role::ALL.iter();
    roles
        .map(|&role| of_role(state, role, &name(role)))
        .collect()
}

/// A machine reaches the relay under its own name, and hears nothing but its replies and wake-ups.
pub(crate) fn of_machines(state: &State) -> Result<Vec<Value>> {
    let users = state.machines()?.into_iter().map(|machine| {
        let caller = Caller::Machine(machine.id.clone());
        let rights = Rights {
            publish: vec![caller.rpc("*")],
            subscribe: vec![format!("{}.>", caller.inbox()), caller.hints().to_owned()],
        };
        user(&machine.id, &machine.password, rights)
    });
    Ok(users.collect())
}

fn rights(role: Role) -> Rights {
    let inbox = |role| format!("{}.>", subject::inbox(role));
    let discovery = "$SRV.>".to_owned();
    // Where answers to `$SRV.PING` go: a stock client's inbox, or the observer's.
    let mut publish = vec!["_INBOX.>".to_owned(), inbox(Role::Observer)];
    let subscribe = match role {
        Role::Observer => {
            publish = vec![discovery];
            vec![">".to_owned()]
        }
        Role::Board => {
            let others = Role::ALL.iter().filter(|&&other| other != Role::Observer);
            publish.extend(others.copied().map(inbox));
            publish.push(subject::ALL_EVENTS.to_owned());
            vec![subject::ALL_RPCS.to_owned(), discovery]
        }
        Role::Relay => {
            publish.push(format!("{}.>", subject::MACHINE_INBOXES));
            publish.push(subject::WAKE.to_owned());
            vec![subject::ALL_MACHINE_RPCS.to_owned(), discovery]
        }
        Role::Owner | Role::Driver | Role::Builder | Role::Critic | Role::Reporter => {
            publish.push(subject::rpc(role, "*"));
            vec![inbox(role), subject::ALL_EVENTS.to_owned(), discovery]
        }
    };
    Rights { publish, subscribe }
}
