//! The event log, and the answers to recent writes.

use prost::Message;
use proto::Event;
use rusqlite::params;

use super::{PAGE_BYTES, Tables};
use crate::error::Result;

impl Tables<'_> {
    pub(crate) fn last_seq(self) -> Result<u64> {
        Ok(self
            .value("SELECT coalesce(max(seq), 0) FROM events", [])?
            .unwrap_or(0))
    }

    pub(crate) fn insert_event(self, event: &Event) -> Result<()> {
        self.index_event(event)?;
        self.execute(
            "INSERT INTO events VALUES (?, ?)",
            params![event.seq, event.encode_to_vec()],
        )
    }

    pub(crate) fn events_after(self, seq: u64) -> Result<Vec<Event>> {
        let seq = i64::try_from(seq).unwrap_or(i64::MAX);
        self.page(
            "SELECT data FROM events WHERE seq > ? ORDER BY seq",
            [seq],
            PAGE_BYTES,
        )
    }

    pub(crate) fn answer<M: Message + Default>(self, key: &str) -> Result<Option<M>> {
        self.message("SELECT data FROM answers WHERE key = ?", [key])
    }

    pub(crate) fn insert_answer(self, key: &str, at: i64, answer: &impl Message) -> Result<()> {
        let sql = "INSERT INTO answers VALUES (?, ?, ?)";
        self.execute(sql, params![key, at, answer.encode_to_vec()])
    }

    /// Looks at the oldest rows only, so the cost does not grow with the table.
    pub(crate) fn forget_answers_before(self, at: i64) -> Result<()> {
        self.execute(
            "DELETE FROM answers WHERE rowid IN (
                 SELECT id FROM (SELECT rowid AS id, at FROM answers ORDER BY rowid LIMIT 500)
                 WHERE at < ?
             )",
            [at],
        )
    }
}
