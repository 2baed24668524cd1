//! `endpoint.json`: what a supervisor is running.

use std::{collections::BTreeMap, env, fs, io::ErrorKind};

use anyhow::{Context, Result};
use project::{Config, Service, State};
use serde::{Deserialize, Serialize};

use super::scope::Scope;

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
    pub(crate) role: Service,
    pub(crate) slot: u8,
    pub(crate) pid: u32,
}

impl Endpoint {
    /// All that runs, whether commands started it or it is installed.
    pub(crate) fn read(state: &State) -> Result<Option<Endpoint>> {
        let mut parts = Vec::<Endpoint>::new();
        for scope in Scope::all().filter(|scope| state.is_locked(&scope.name())) {
            let path = scope.endpoint(state);
            let part = match fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                read => read.and_then(|text| Ok(serde_json::from_slice(&text)?)),
            };
            parts.push(part.with_context(|| format!("cannot read {}", path.display()))?);
        }
        Ok(parts.into_iter().reduce(|mut all, part| {
            all.services.extend(part.services);
            all.leaving += part.leaving;
            all.failure = all.failure.or(part.failure);
            all
        }))
    }

    pub(crate) fn pids(state: &State, service: Service) -> Result<Vec<u32>> {
        let running = Endpoint::read(state)?.unwrap_or_default().services;
        let its = running.iter().filter(|running| running.role == service);
        Ok(its.map(|running| running.pid).collect())
    }

    pub(super) fn publish(&self, state: &State, scope: Scope) -> Result<()> {
        project::write_export(&scope.endpoint(state), &serde_json::to_vec_pretty(self)?)
    }

    /// Says whether there was one.
    pub(super) fn withdraw(state: &State, scope: Scope) -> bool {
        fs::remove_file(scope.endpoint(state)).is_ok()
    }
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
