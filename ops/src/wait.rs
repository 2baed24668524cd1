//! Waiting for what another process does, which only its files and locks show.

use std::time::Duration;

use anyhow::Result;

pub(crate) const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Looks until something is found, or a look fails.
pub(crate) async fn until<T>(mut look: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    loop {
        match look()? {
            Some(found) => return Ok(found),
            None => tokio::time::sleep(LOOK_EVERY).await,
        }
    }
}

/// For what is worth a wait, and no failure if it does not come.
pub(crate) async fn at_most(limit: Duration, mut has_come: impl FnMut() -> bool) {
    let _ = tokio::time::timeout(limit, until(|| Ok(has_come().then_some(())))).await;
}
