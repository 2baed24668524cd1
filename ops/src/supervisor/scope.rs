//! Which of a project's supervisors is meant.

use std::{path::PathBuf, time::Duration};

use project::{Service, State};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// The one that commands share, which runs what they demand.
    Demanded,
    Installed(Service),
}

impl Scope {
    pub(super) fn all() -> impl Iterator<Item = Scope> {
        [Scope::Demanded]
            .into_iter()
            .chain(Service::INSTALLED.map(Scope::Installed))
    }

    /// Of its lock and its log.
    pub(super) fn name(self) -> String {
        match self {
            Scope::Demanded => "supervisor".to_owned(),
            Scope::Installed(service) => service.installed_lock(),
        }
    }

    pub(super) fn endpoint(self, state: &State) -> PathBuf {
        state.path().join(match self {
            Scope::Demanded => "endpoint.json".to_owned(),
            Scope::Installed(service) => format!("endpoint-{service}.json"),
        })
    }

    /// A command waits on the shared one. An installed one mostly idles, for weeks.
    pub(super) fn look_every(self) -> Duration {
        match self {
            Scope::Demanded => Duration::from_millis(50),
            Scope::Installed(_) => Duration::from_millis(200),
        }
    }
}

pub(crate) fn is_running(state: &State) -> bool {
    Scope::all().any(|scope| state.is_locked(&scope.name()))
}
