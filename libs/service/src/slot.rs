//! A worker is a role and a slot, held by a lock that dies with the process.

use std::{fs::File, time::Duration};

use anyhow::Result;
use project::State;
use proto::Role;

pub(crate) struct Slot {
    pub(crate) name: String,
    _locked: File,
}

/// Takes the slot asked for, or else the first free one, waiting as long as there is none.
pub(crate) async fn take(state: &State, role: Role, asked: Option<u8>) -> Result<Slot> {
    let numbers = match (role, asked) {
        (Role::Builder | Role::Critic, Some(number)) => number..=number,
        (Role::Builder | Role::Critic, None) => 1..=u8::MAX,
        _ => 1..=1,
    };
    loop {
        for number in numbers.clone() {
            let name = format!("{role}-{number}");
            if let Some(file) = state.try_lock(&name)? {
                return Ok(Slot {
                    name,
                    _locked: file,
                });
            }
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
