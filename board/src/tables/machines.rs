use prost::Message;
use proto::{Card, Status};
use rusqlite::params;

use super::Tables;
use crate::txn::Result;

impl Tables<'_> {
    /// The next card for a builder on another machine.
    pub(crate) fn next_for_machine(self, backlog: bool, now: i64) -> Result<Option<Card>> {
        let mut statement = self.db.prepare_cached(
            "SELECT data FROM cards WHERE status = ? AND due_at <= ? AND NOT is_job
             AND (in_run OR ?) ORDER BY landing DESC, in_run DESC, priority DESC, id",
        )?;
        let ready = params![Status::Ready as i32, now, backlog];
        for data in statement.query_map(ready, |row| row.get::<_, Vec<u8>>(0))? {
            let card = Card::decode(data?.as_slice())?;
            if !card.stays_on_first_host() {
                return Ok(Some(card));
            }
        }
        Ok(None)
    }
}
