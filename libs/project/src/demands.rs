//! How commands tell the supervisor what to keep running.
//!
//! A demand is a locked file. The kernel drops the lock however its command ends, so there is no
//! count to get wrong.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::PathBuf,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::State;

/// What a command needs besides the bus and the board.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wants {
    pub roles: BTreeSet<String>,
    /// Work cards that belong to no run.
    pub backlog: bool,
}

pub struct Demand {
    path: PathBuf,
    _locked: File,
}

impl Drop for Demand {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl State {
    /// What can be installed, in the order in which each needs the ones before.
    pub const SERVICES: [&str; 6] = ["bus", "board", "driver", "builder", "critic", "reporter"];

    /// The lock that an installed service holds while it runs.
    pub fn service_lock(service: &str) -> String {
        format!("service-{service}")
    }

    pub fn has_installed_services(&self) -> bool {
        let mut locks = State::SERVICES.into_iter().map(State::service_lock);
        locks.any(|lock| self.is_locked(&lock))
    }

    pub fn demand(&self, wants: &Wants) -> Result<Demand> {
        let folder = self.path().display();
        self.write_demand(wants)
            .with_context(|| format!("cannot write in {folder}; check that its disk has room"))
    }

    fn write_demand(&self, wants: &Wants) -> Result<Demand> {
        // Locked before it appears among the demands, so it is never taken for a dead one.
        let draft = tempfile::NamedTempFile::new_in(self.path())?;
        draft.as_file().lock()?;
        serde_json::to_writer(draft.as_file(), wants)?;
        let path = self.demands().join(proto::random_hex(8));
        Ok(Demand {
            _locked: draft.persist(&path)?,
            path,
        })
    }

    /// What is wanted of the roles. Installed services always work the backlog.
    pub fn wanted(&self) -> Option<Wants> {
        let mut wants = self.demanded();
        if self.has_installed_services() {
            wants.get_or_insert_default().backlog = true;
        }
        wants
    }

    /// What the live demands want between them, or `None` if there are none.
    pub fn demanded(&self) -> Option<Wants> {
        let mut all: Option<Wants> = None;
        for entry in fs::read_dir(self.demands()).ok()?.flatten() {
            let Ok(file) = File::open(entry.path()) else {
                continue;
            };
            // Shared, so that two readers do not mistake each other for a holder.
            if file.try_lock_shared().is_ok() {
                let _ = fs::remove_file(entry.path());
                continue;
            }
            let wants: Wants = serde_json::from_reader(file).unwrap_or_default();
            let all = all.get_or_insert_default();
            all.roles.extend(wants.roles);
            all.backlog |= wants.backlog;
        }
        all
    }
}
