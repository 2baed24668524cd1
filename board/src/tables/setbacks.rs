//! Setbacks are milestones, so a week of one class is one range of that table's key.

use proto::{Entry, Setback, SetbackCount, Trouble};
use rusqlite::params;

use super::Tables;
use crate::error::Result;

/// Enough for the two streaks that end an attempt, each step with its reply.
const LAST_ENTRIES: u32 = 16;

fn milestone(trouble: Trouble) -> String {
    format!("setback {trouble}")
}

impl Tables<'_> {
    pub(crate) fn index_setback(self, setback: &Setback, card_id: u64) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO milestones VALUES (?, ?, ?, ?, '')",
            params![
                milestone(setback.trouble()),
                setback.at,
                self.last_seq()?,
                card_id
            ],
        )
    }

    pub(crate) fn count_setbacks(self, trouble: Trouble, after: i64) -> Result<SetbackCount> {
        let mut statement = self.db.prepare_cached(
            "SELECT count(*), count(DISTINCT card_id) FROM milestones WHERE what = ? AND at > ?",
        )?;
        Ok(
            statement.query_row(params![milestone(trouble), after], |row| {
                Ok(SetbackCount {
                    times: row.get(0)?,
                    cards: row.get(1)?,
                })
            })?,
        )
    }

    /// The end of a transcript, oldest first.
    pub(crate) fn last_entries(self, attempt_id: u64) -> Result<Vec<Entry>> {
        let sql = "SELECT data FROM entries WHERE attempt_id = ? ORDER BY position DESC LIMIT ?";
        self.newest(sql, params![attempt_id, LAST_ENTRIES], usize::MAX)
    }
}
