//! Keeps parsing off the service's only thread, which must go on with STOP and heartbeats.

use anyhow::Result;

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await?)
}
