//! `endpoint.json`: what the supervisor is running.

use std::fs;

use anyhow::Result;
use project::State;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Endpoint {
    pub(crate) supervisor_pid: u32,
    pub(crate) services: Vec<Running>,
    /// Why the board last refused to start, until it has run for a while.
    pub(crate) board_failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Running {
    pub(crate) role: String,
    pub(crate) slot: u8,
    pub(crate) pid: u32,
}

impl Endpoint {
    pub(crate) fn read(state: &State) -> Option<Endpoint> {
        let text = fs::read(state.endpoint())
            .ok()
            .filter(|_| super::is_running(state))?;
        serde_json::from_slice(&text).ok()
    }

    pub(super) fn publish(&self, state: &State) -> Result<()> {
        project::write_export(&state.endpoint(), &serde_json::to_vec_pretty(self)?)
    }

    /// Says whether there was one.
    pub(super) fn withdraw(state: &State) -> bool {
        fs::remove_file(state.endpoint()).is_ok()
    }
}
