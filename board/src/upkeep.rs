//! Backups and garbage collection. Their long reads use a connection of their own, so the board
//! goes on answering.

mod backup;
pub(crate) mod blobs;
pub(crate) mod history;

use std::path::PathBuf;

use proto::{BackupReport, BackupRequest, CollectReport, CollectRequest, Role};
use rusqlite::Connection;
use tokio::{sync::Mutex, task::spawn_blocking};

use crate::{
    database::read_only,
    error::{Error, Result, invalid},
    writer::Writer,
};

pub(crate) use backup::make_ready_to_restore;

/// One chore at a time, and the last collection. A slow call is sent again, and must get the
/// first one's answer at once or it would never be answered in time.
static CHORE: Mutex<Option<(String, CollectReport)>> = Mutex::const_new(None);

pub(crate) async fn backup(
    writer: &Writer,
    caller: Role,
    request: BackupRequest,
) -> Result<BackupReport> {
    let source = database_of(writer, caller, "back up the board").await?;
    let path = PathBuf::from(request.path);
    if !path.is_absolute() {
        return invalid("a backup needs an absolute path");
    }
    let _alone = CHORE.lock().await;
    aside(move || backup::copy(&source, &path)).await
}

pub(crate) async fn collect(
    writer: &Writer,
    caller: Role,
    request: CollectRequest,
) -> Result<CollectReport> {
    let source = database_of(writer, caller, "collect garbage").await?;
    let mut last = CHORE.lock().await;
    if let Some((_, report)) = last.as_ref().filter(|(id, _)| *id == request.id) {
        return Ok(report.clone());
    }
    let id = request.id.clone();
    let forget = writer.maintain(move |db, now| {
        let report = history::forget(db, now, &request)?;
        Ok((report, blobs::settled_before(db, now)?))
    });
    let (mut report, settled) = forget.await?;
    let judge = move || blobs::unnamed(&*read_only(&source)?.transaction()?, settled);
    let unnamed = aside(judge).await?;
    let remove = writer.maintain(move |db, now| blobs::remove(db, &unnamed, settled, now));
    report.blobs = remove.await?;
    writer.maintain(|db, _| shrink(db)).await?;
    if !id.is_empty() {
        *last = Some((id, report.clone()));
    }
    Ok(report)
}

async fn database_of(writer: &Writer, caller: Role, action: &'static str) -> Result<PathBuf> {
    let permit = writer.call(caller, move |txn| txn.only(&[Role::Owner], action));
    permit.await?;
    let path = writer.maintain(|db, _| Ok(db.path().unwrap_or_default().into()));
    path.await
}

async fn aside<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let done = spawn_blocking(work).await;
    done.map_err(|error| Error::NotSaved(error.to_string()))?
}

/// Gives free pages back to the file system. The pragma frees one for each row that is read.
fn shrink(db: &Connection) -> Result<()> {
    Ok(db.pragma_query(None, "incremental_vacuum", |_| Ok(()))?)
}
