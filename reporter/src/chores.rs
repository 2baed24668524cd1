//! Timers, apart from the work that they drive.

use std::time::Duration;

use anyhow::Result;
use project::Project;
use tokio::time::sleep;

/// How long anything that must go on without the board waits for it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);
pub(crate) const SECOND: Duration = Duration::from_secs(1);
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Logs a failure once, however often it recurs in a row.
#[derive(Default)]
pub(crate) struct Complaints {
    last: Option<String>,
}

impl Complaints {
    pub(crate) fn note(&mut self, result: Result<()>) {
        let complaint = result.err().map(|error| format!("{error:#}"));
        if let Some(new) = complaint.as_ref().filter(|_| complaint != self.last) {
            tracing::warn!("{new}");
        }
        self.last = complaint;
    }
}

pub(crate) async fn repeat(pause: Duration, mut pass: impl AsyncFnMut() -> Result<()>) {
    let mut complaints = Complaints::default();
    loop {
        complaints.note(pass().await);
        sleep(pause).await;
    }
}

/// Does the work only under `pushloop up` or the installed services, never for a plain run.
pub(crate) async fn while_up(project: &Project, work: impl AsyncFn()) {
    let until_up_is = async |wanted: bool| {
        while project.state().wanted().is_some_and(|wants| wants.backlog) != wanted {
            sleep(LOOK_EVERY).await;
        }
    };
    loop {
        until_up_is(true).await;
        tokio::select! {
            () = work() => {}
            () = until_up_is(false) => {}
        }
    }
}
