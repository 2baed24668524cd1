//! `endpoint.json`: what a supervisor is running.

use std::{collections::BTreeMap, fs};

use anyhow::Result;
use project::State;
use serde::{Deserialize, Serialize};

use super::Scope;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Endpoint {
    pub(crate) supervisor_pid: u32,
    pub(crate) services: Vec<Running>,
    /// How many more have been told to end, and have not yet.
    pub(crate) leaving: usize,
    /// Why the bus or the board last refused to start, until it has run for a while.
    pub(crate) failure: Option<String>,
    /// A digest of each variable that changes what the services do.
    pub(crate) variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Running {
    pub(crate) role: String,
    pub(crate) slot: u8,
    pub(crate) pid: u32,
}

impl Endpoint {
    /// All that runs, whether commands started it or it is installed.
    pub(crate) fn read(state: &State) -> Option<Endpoint> {
        let live = Scope::all().filter(|scope| state.is_locked(&scope.name()));
        let texts = live.filter_map(|scope| fs::read(scope.endpoint(state)).ok());
        let parts = texts.filter_map(|text| serde_json::from_slice::<Endpoint>(&text).ok());
        parts.reduce(|mut all, part| {
            all.services.extend(part.services);
            all.leaving += part.leaving;
            all.failure = all.failure.or(part.failure);
            all
        })
    }

    pub(super) fn publish(&self, state: &State, scope: Scope) -> Result<()> {
        project::write_export(&scope.endpoint(state), &serde_json::to_vec_pretty(self)?)
    }

    /// Says whether there was one.
    pub(super) fn withdraw(state: &State, scope: Scope) -> bool {
        fs::remove_file(scope.endpoint(state)).is_ok()
    }
}
