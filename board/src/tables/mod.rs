//! All of the SQL. Nothing here decides anything.

mod blobs;
mod cards;
mod charter;
mod claims;
mod counters;
mod imports;
mod log;
mod overview;
mod runs;
mod setbacks;

use prost::Message;
use rusqlite::{Connection, OptionalExtension, Params, types::FromSql};

use crate::error::Result;

pub(crate) use claims::ClaimRow;
pub(crate) use counters::Counter;

/// A page of results stays well inside the bus's 1 MiB.
pub(crate) const PAGE_BYTES: usize = 512 * 1024;

#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    db: &'a Connection,
}

impl<'a> Tables<'a> {
    pub(crate) fn new(db: &'a Connection) -> Self {
        Self { db }
    }

    /// Rows changed so far on this connection.
    pub(crate) fn changes(self) -> u64 {
        self.db.total_changes()
    }

    fn execute(self, sql: &str, params: impl Params) -> Result<()> {
        self.db.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    fn value<T: FromSql>(self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self
            .db
            .prepare_cached(sql)?
            .query_row(params, |row| row.get(0))
            .optional()?)
    }

    fn values<T: FromSql>(self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        let mut statement = self.db.prepare_cached(sql)?;
        let rows = statement.query_map(params, |row| row.get(0))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn next_id(self, table: &'static str) -> Result<u64> {
        let sql = format!("SELECT coalesce(max(id), 0) + 1 FROM {table}");
        Ok(self.value(&sql, [])?.unwrap_or(1))
    }

    fn message<M: Message + Default>(self, sql: &str, params: impl Params) -> Result<Option<M>> {
        decode(self.value(sql, params)?)
    }

    /// For a query that starts at the newest: those that fit in `bytes`, oldest first.
    fn newest<M: Message + Default>(
        self,
        sql: &str,
        params: impl Params,
        bytes: usize,
    ) -> Result<Vec<M>> {
        let mut messages = self.page(sql, params, bytes)?;
        messages.reverse();
        Ok(messages)
    }

    /// The first messages that fit in `bytes`, and always the very first.
    fn page<M: Message + Default>(
        self,
        sql: &str,
        params: impl Params,
        bytes: usize,
    ) -> Result<Vec<M>> {
        let mut statement = self.db.prepare_cached(sql)?;
        let (mut page, mut size) = (Vec::new(), 0);
        for data in statement.query_map(params, |row| row.get::<_, Vec<u8>>(0))? {
            let data = data?;
            size += data.len();
            if size > bytes && !page.is_empty() {
                break;
            }
            page.push(M::decode(data.as_slice())?);
        }
        Ok(page)
    }
}

fn decode<M: Message + Default>(data: Option<Vec<u8>>) -> Result<Option<M>> {
    Ok(data.map(|data| M::decode(data.as_slice())).transpose()?)
}

/// SQLite's integers are signed. An id past that range names nothing, and 0 says so.
fn key(id: u64) -> i64 {
    i64::try_from(id).unwrap_or(0)
}
