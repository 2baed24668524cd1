//! Removes blobs that nothing names.
//!
//! A blob is kept if its hash appears anywhere in any row. That needs no list of the fields that
//! hold one, so a new field or table cannot be forgotten.

use std::collections::HashSet;

use rusqlite::{Connection, params, types::ValueRef};

use crate::{error::Result, tables::Tables};

const HASH_DIGITS: usize = 64;
const GRACE_MILLIS: i64 = 3600 * 1000;

/// A blob is stored before the row that names it, so only older ones can be judged.
pub(crate) fn settled_before(db: &Connection, now: i64) -> Result<i64> {
    let tables = Tables::new(db);
    let mut earliest = now;
    // A worker may have slept for days between the two.
    for claim in tables.claims()? {
        earliest = earliest.min(tables.attempt(claim.attempt_id)?.started_at);
    }
    Ok(earliest - GRACE_MILLIS)
}

/// Needs a transaction, so that a hash which moves between rows is seen in one of them.
pub(crate) fn unnamed(db: &Connection, settled: i64) -> Result<HashSet<String>> {
    let mut old = db.prepare("SELECT hash FROM blobs WHERE stored_at < ?")?;
    let old = old.query_map([settled], |row| row.get(0))?;
    let mut unnamed = old.collect::<rusqlite::Result<_>>()?;
    let mut tables = db.prepare(
        "SELECT name FROM sqlite_schema
         WHERE type = 'table' AND name NOT IN ('blobs', 'chunks', 'unfinished_blobs')",
    )?;
    for table in tables.query_map([], |row| row.get::<_, String>(0))? {
        let mut all = db.prepare(&format!("SELECT * FROM \"{}\"", table?))?;
        let columns = all.column_count();
        let mut rows = all.query([])?;
        while let Some(row) = rows.next()? {
            for column in 0..columns {
                if let ValueRef::Text(bytes) | ValueRef::Blob(bytes) = row.get_ref(column)? {
                    strike_named(bytes, &mut unnamed);
                }
            }
        }
    }
    Ok(unnamed)
}

/// The bytes beside a hash may be hex digits too, so every position is tried.
fn strike_named(bytes: &[u8], unnamed: &mut HashSet<String>) {
    let runs = bytes.split(|byte| !byte.is_ascii_hexdigit());
    for digits in runs.flat_map(|run| run.windows(HASH_DIGITS)) {
        unnamed.remove(String::from_utf8_lossy(digits).as_ref());
    }
}

/// Spares a blob that was stored again since it was judged.
pub(crate) fn remove(
    db: &Connection,
    unnamed: &HashSet<String>,
    settled: i64,
    now: i64,
) -> Result<u64> {
    let mut removed = 0;
    for hash in unnamed {
        let sql = "DELETE FROM blobs WHERE hash = ? AND stored_at < ?";
        if db.execute(sql, params![hash, settled])? > 0 {
            db.execute("DELETE FROM chunks WHERE hash = ?", [hash])?;
            removed += 1;
        }
    }
    remove_unfinished(db, settled, now)?;
    Ok(removed)
}

/// Chunks have no age, so an upload counts as given up when a later collection finds it again.
fn remove_unfinished(db: &Connection, settled: i64, now: i64) -> Result<()> {
    db.execute(
        "DELETE FROM unfinished_blobs WHERE hash IN (SELECT hash FROM blobs)",
        [],
    )?;
    db.execute(
        "DELETE FROM chunks WHERE hash IN (SELECT hash FROM unfinished_blobs WHERE seen_at < ?)",
        [settled],
    )?;
    db.execute("DELETE FROM unfinished_blobs WHERE seen_at < ?", [settled])?;
    db.execute(
        "INSERT OR IGNORE INTO unfinished_blobs
         SELECT hash, ? FROM chunks WHERE hash NOT IN (SELECT hash FROM blobs)",
        [now],
    )?;
    Ok(())
}
