use rusqlite::params;

use super::Tables;
use crate::error::Result;

impl Tables<'_> {
    /// `None` until the whole blob is there.
    pub(crate) fn blob_size(self, hash: &str) -> Result<Option<u64>> {
        self.value("SELECT size FROM blobs WHERE hash = ?", [hash])
    }

    pub(crate) fn insert_blob(self, hash: &str, size: u64, now: i64) -> Result<()> {
        self.execute(
            "INSERT INTO blobs VALUES (?, ?, ?)",
            params![hash, size, now],
        )
    }

    pub(crate) fn touch_blob(self, hash: &str, now: i64) -> Result<()> {
        self.execute(
            "UPDATE blobs SET stored_at = ? WHERE hash = ?",
            params![now, hash],
        )
    }

    pub(crate) fn save_chunk(self, hash: &str, offset: u64, data: &[u8]) -> Result<()> {
        self.execute(
            "REPLACE INTO chunks VALUES (?, ?, ?)",
            params![hash, offset, data],
        )
    }

    pub(crate) fn chunk(self, hash: &str, offset: u64) -> Result<Option<Vec<u8>>> {
        let offset = i64::try_from(offset).unwrap_or(i64::MAX);
        self.value(
            "SELECT data FROM chunks WHERE hash = ? AND offset = ?",
            params![hash, offset],
        )
    }

    pub(crate) fn chunks(self, hash: &str) -> Result<Vec<Vec<u8>>> {
        self.values(
            "SELECT data FROM chunks WHERE hash = ? ORDER BY offset",
            [hash],
        )
    }
}
