//! Opens the database: durable settings first, then migrations.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

/// Released steps never change. A new schema is a new step at the end.
const MIGRATIONS: &[M<'_>] = &[M::up(concat!(
    include_str!("../migrations/1/core.sql"),
    include_str!("../migrations/1/charter.sql"),
    include_str!("../migrations/1/reporting.sql"),
    include_str!("../migrations/1/upkeep.sql"),
))];

pub(crate) fn open(path: &Path) -> Result<Connection> {
    let open = || prepare(Connection::open(path)?);
    open().with_context(|| format!("cannot open the board at {}", path.display()))
}

pub(crate) fn prepare(mut db: Connection) -> Result<Connection> {
    let version: usize = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version <= MIGRATIONS.len(),
        "a newer pushloop wrote it (schema {version}); install that version again"
    );
    db.pragma_update(None, "journal_mode", "WAL")?;
    db.pragma_update(None, "synchronous", "FULL")?;
    // Without this, macOS reports a sync that the disk has not done.
    db.pragma_update(None, "fullfsync", true)?;
    db.pragma_update(None, "foreign_keys", true)?;
    db.set_prepared_statement_cache_capacity(64);
    Migrations::from_slice(MIGRATIONS).to_latest(&mut db)?;
    Ok(db)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sqlite_is_past_the_wal_reset_bug() {
        assert!(rusqlite::version_number() >= 3_051_003);
    }

    #[test]
    fn a_board_is_opened_with_full_durability() {
        let folder = tempfile::tempdir().unwrap();
        let db = open(&folder.path().join("board.db")).unwrap();
        let mode: String = db
            .pragma_query_value(None, "journal_mode", |row| row.get(0))
            .unwrap();
        let sync: u8 = db
            .pragma_query_value(None, "synchronous", |row| row.get(0))
            .unwrap();
        assert_eq!((mode.as_str(), sync), ("wal", 2));
    }

    #[test]
    fn a_newer_board_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("board.db");
        Connection::open(&path)
            .unwrap()
            .pragma_update(None, "user_version", 99)
            .unwrap();
        let before = std::fs::read(&path).unwrap();

        let error = open(&path).unwrap_err();

        assert!(
            format!("{error:#}").contains("a newer pushloop"),
            "{error:#}"
        );
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
