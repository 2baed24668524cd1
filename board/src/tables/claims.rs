//! Claims, attempts and their transcripts.

use prost::Message;
use proto::{Attempt, Entry, Question, Role, Spend};
use rusqlite::{Params, params, types::FromSqlError};

use super::{PAGE_BYTES, Tables, decode, key};
use crate::{error::Result, rules::Refusal};

const ATTEMPTS_BYTES: usize = 256 * 1024;

/// A live claim.
#[derive(Clone, Debug)]
pub(crate) struct ClaimRow {
    pub(crate) token: u64,
    pub(crate) card_id: u64,
    pub(crate) attempt_id: u64,
    pub(crate) role: Role,
    pub(crate) slot: String,
    pub(crate) restarts: u32,
    pub(crate) reserved: Option<Spend>,
    pub(crate) reserved_day: i64,
    pub(crate) question: Option<Question>,
}

impl Tables<'_> {
    fn claims_where(self, condition: &'static str, params: impl Params) -> Result<Vec<ClaimRow>> {
        let sql = format!("SELECT * FROM claims WHERE {condition}");
        let mut statement = self.db.prepare_cached(&sql)?;
        let rows = statement.query_and_then(params, |row| {
            Ok(ClaimRow {
                token: row.get("token")?,
                card_id: row.get("card_id")?,
                attempt_id: row.get("attempt_id")?,
                role: Role::from_name(&row.get::<_, String>("role")?)
                    .ok_or(rusqlite::Error::from(FromSqlError::InvalidType))?,
                slot: row.get("slot")?,
                restarts: row.get("restarts")?,
                reserved: decode(row.get("reserved")?)?,
                reserved_day: row.get("reserved_day")?,
                question: decode(row.get("question")?)?,
            })
        })?;
        rows.collect()
    }

    pub(crate) fn claims(self) -> Result<Vec<ClaimRow>> {
        self.claims_where("true", [])
    }

    pub(crate) fn claim_with(self, token: u64) -> Result<Option<ClaimRow>> {
        Ok(self.claims_where("token = ?", [key(token)])?.pop())
    }

    pub(crate) fn claim_on(self, card_id: u64) -> Result<Option<ClaimRow>> {
        Ok(self.claims_where("card_id = ?", [card_id])?.pop())
    }

    pub(crate) fn claim_of(self, role: Role, slot: &str) -> Result<Option<ClaimRow>> {
        Ok(self
            .claims_where("role = ? AND slot = ?", [role.name(), slot])?
            .pop())
    }

    /// Returns the new fencing token.
    pub(crate) fn insert_claim(self, attempt: &Attempt, restarts: u32) -> Result<u64> {
        self.execute(
            "INSERT INTO claims (card_id, attempt_id, role, slot, restarts) VALUES (?, ?, ?, ?, ?)",
            params![
                attempt.card_id,
                attempt.id,
                attempt.role,
                attempt.slot,
                restarts
            ],
        )?;
        Ok(self.db.last_insert_rowid().cast_unsigned())
    }

    pub(crate) fn save_claim(self, claim: &ClaimRow) -> Result<()> {
        self.execute(
            "UPDATE claims SET restarts = ?, reserved = ?, reserved_day = ?, question = ?
             WHERE token = ?",
            params![
                claim.restarts,
                claim.reserved.as_ref().map(Message::encode_to_vec),
                claim.reserved_day,
                claim.question.as_ref().map(Message::encode_to_vec),
                claim.token,
            ],
        )
    }

    pub(crate) fn delete_claim(self, token: u64) -> Result<()> {
        self.execute("DELETE FROM claims WHERE token = ?", [token])
    }

    pub(crate) fn find_attempt(self, id: u64) -> Result<Option<Attempt>> {
        self.message("SELECT data FROM attempts WHERE id = ?", [key(id)])
    }

    pub(crate) fn attempt(self, id: u64) -> Result<Attempt> {
        let attempt = self.find_attempt(id)?;
        Ok(attempt.ok_or_else(|| Refusal::NoSuch(format!("attempt {id}")))?)
    }

    pub(crate) fn last_attempt(self, card_id: u64) -> Result<Option<Attempt>> {
        self.message(
            "SELECT data FROM attempts WHERE card_id = ? ORDER BY id DESC",
            [card_id],
        )
    }

    /// The newest that fit, oldest first.
    pub(crate) fn attempts(self, card_id: u64) -> Result<Vec<Attempt>> {
        let sql = "SELECT data FROM attempts WHERE card_id = ? ORDER BY id DESC";
        self.newest(sql, [card_id], ATTEMPTS_BYTES)
    }

    /// An attempt with id 0 is new, and is given its id.
    pub(crate) fn save_attempt(self, attempt: &mut Attempt) -> Result<()> {
        if attempt.id == 0 {
            attempt.id = self.next_id("attempts")?;
        }
        self.execute(
            "INSERT INTO attempts VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET data = ?3",
            params![attempt.id, attempt.card_id, attempt.encode_to_vec()],
        )
    }

    pub(crate) fn append_entry(self, attempt_id: u64, entry: &Entry) -> Result<()> {
        self.execute(
            "INSERT INTO entries
             SELECT ?1, coalesce(max(position) + 1, 0), ?2 FROM entries WHERE attempt_id = ?1",
            params![attempt_id, entry.encode_to_vec()],
        )
    }

    pub(crate) fn entries(self, attempt_id: u64, from: u32) -> Result<Vec<Entry>> {
        let sql =
            "SELECT data FROM entries WHERE attempt_id = ? AND position >= ? ORDER BY position";
        self.page(sql, params![key(attempt_id), from], PAGE_BYTES)
    }

    pub(crate) fn insert_fetched(self, url: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO fetched VALUES (?)", [url])
    }

    pub(crate) fn was_fetched(self, url: &str) -> Result<bool> {
        Ok(self
            .value::<u8>("SELECT 1 FROM fetched WHERE url = ?", [url])?
            .is_some())
    }
}
