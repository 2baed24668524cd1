//! Forgets old events and transcripts. Cards, attempts and verdicts stay, and so does all of a
//! run, whose report must be possible to write again.

use std::collections::HashSet;

use prost::Message;
use proto::{Card, CollectReport, CollectRequest, Event, Status};
use rusqlite::Connection;

use crate::{error::Result, tables::Tables, txn::Txn};

pub(crate) fn forget(db: &Connection, now: i64, request: &CollectRequest) -> Result<CollectReport> {
    let horizon = now.saturating_sub_unsigned(request.history_millis);
    let tables = Tables::new(db);
    let mut report = CollectReport::default();
    let mut expired = HashSet::new();
    let mut cards = db.prepare("SELECT data, landing FROM cards")?;
    let mut rows = cards.query([])?;
    while let Some(row) = rows.next()? {
        let card = Card::decode(row.get::<_, Vec<u8>>(0)?.as_slice())?;
        report.landing |= row.get::<_, bool>(1)?;
        if !matches!(card.status(), Status::Done | Status::Archived) {
            let last = tables.last_attempt(card.id)?;
            let resumable = last.filter(Txn::may_resume);
            report
                .slots_in_use
                .extend(resumable.map(|attempt| attempt.slot));
        } else if card.run_id.is_empty() && card.updated_at < horizon {
            expired.extend(attempts_of(db, card.id)?);
        }
    }
    report.slots_in_use.sort();
    report.slots_in_use.dedup();
    let mut delete = db.prepare("DELETE FROM entries WHERE attempt_id = ?")?;
    for attempt in &expired {
        report.transcript_entries += delete.execute([attempt])? as u64;
    }
    let pinned = request.pinned_attempts.iter().copied();
    report.expired_attempts = pinned.filter(|id| expired.contains(id)).collect();
    let first_kept = first_event_since(db, horizon)?;
    report.events = db.execute("DELETE FROM events WHERE seq < ?", [first_kept])? as u64;
    Ok(report)
}

fn attempts_of(db: &Connection, card_id: u64) -> Result<Vec<u64>> {
    let mut attempts = db.prepare_cached("SELECT id FROM attempts WHERE card_id = ?")?;
    let ids = attempts.query_map([card_id], |row| row.get(0))?;
    Ok(ids.collect::<rusqlite::Result<_>>()?)
}

/// Or else the newest, which always stays because the next is numbered after it.
fn first_event_since(db: &Connection, horizon: i64) -> Result<u64> {
    let mut events = db.prepare("SELECT data FROM events ORDER BY seq")?;
    let mut seq = 0;
    for data in events.query_map([], |row| row.get::<_, Vec<u8>>(0))? {
        let event = Event::decode(data?.as_slice())?;
        seq = event.seq;
        if event.at >= horizon {
            break;
        }
    }
    Ok(seq)
}
