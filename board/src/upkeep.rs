use proto::{BackupReport, BackupRequest, CollectReport, CollectRequest, Role};

use crate::{rules::Refusal, txn::Result, writer::Writer};

pub(crate) async fn backup(_: &Writer, _: Role, _: BackupRequest) -> Result<BackupReport> {
    Err(Refusal::Invalid("this board makes no backups".into()).into())
}

pub(crate) async fn collect(_: &Writer, _: Role, _: CollectRequest) -> Result<CollectReport> {
    Err(Refusal::Invalid("this board collects no garbage".into()).into())
}
