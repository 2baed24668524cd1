//! Why a request had no effect.

use rusqlite::ErrorCode;

use crate::{database, rules::Refusal};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the board's database failed: {}", with_remedy(.0))]
    Database(#[from] rusqlite::Error),
    #[error("the board's database holds a damaged record: {0}")]
    Damaged(#[from] prost::DecodeError),
    #[error("the board could not save the change: {0}")]
    NotSaved(String),
}

pub(crate) fn with_remedy(error: &rusqlite::Error) -> String {
    let remedy = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "; free some disk space and try again, as nothing that was saved is lost"
        }
        _ if database::is_damage(error) => "; `pushloop restore` brings back the newest backup",
        _ => "",
    };
    format!("{error}{remedy}")
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn invalid<T>(why: impl Into<String>) -> Result<T> {
    Err(Refusal::Invalid(why.into()).into())
}
