//! Ranged reads for reports. Each follows an index.

use proto::{Alarm, Card, Event, Judge, KindTally, Run, Status, Tally};
use rusqlite::{OptionalExtension, params};

use super::{PAGE_BYTES, Tables};
use crate::txn::Result;

const MILESTONES: [&str; 3] = ["done", "overspend", "credential"];

impl Tables<'_> {
    pub(super) fn index_event(self, event: &Event) -> Result<()> {
        if event.entity != "card" || !MILESTONES.contains(&event.what.as_str()) {
            return Ok(());
        }
        self.execute(
            "INSERT INTO milestones VALUES (?, ?, ?, ?, ?)",
            params![
                event.what,
                event.at,
                event.seq,
                event.card_id,
                event.summary
            ],
        )
    }

    pub(crate) fn last_milestone(self, what: &str) -> Result<Option<Alarm>> {
        let mut statement = self.db.prepare_cached(
            "SELECT at, card_id, summary FROM milestones WHERE what = ? ORDER BY at DESC, seq DESC LIMIT 1",
        )?;
        let last = statement.query_row([what], |row| {
            Ok(Alarm {
                at: row.get(0)?,
                card_id: row.get(1)?,
                summary: row.get(2)?,
            })
        });
        Ok(last.optional()?)
    }

    pub(crate) fn count_done(self, after: i64, until: i64) -> Result<u64> {
        let sql = "SELECT count(*) FROM milestones WHERE what = 'done' AND at > ? AND at <= ?";
        Ok(self.value(sql, [after, until])?.unwrap_or(0))
    }

    pub(crate) fn newest_done(self, after: i64, count: u32) -> Result<Vec<Card>> {
        self.newest(
            "SELECT data FROM milestones CROSS JOIN cards ON id = card_id
             WHERE what = 'done' AND at > ? ORDER BY at DESC, seq DESC LIMIT ?",
            params![after, count],
            usize::MAX,
        )
    }

    pub(crate) fn tally(self, after: i64, until: i64) -> Result<Tally> {
        let done = self.count_done(after, until)?;
        let mut statement = self.db.prepare_cached(
            "SELECT count(*) FILTER (WHERE accept),
                    count(*) FILTER (WHERE NOT accept AND judge = ?3),
                    count(*) FILTER (WHERE NOT accept AND judge = ?4)
             FROM reviews WHERE at > ?1 AND at <= ?2",
        )?;
        let params = params![after, until, Judge::Checks as i32, Judge::Model as i32];
        Ok(statement.query_row(params, |row| {
            Ok(Tally {
                done,
                accepted: row.get(0)?,
                bounced_by_checks: row.get(1)?,
                bounced_by_model: row.get(2)?,
            })
        })?)
    }

    pub(crate) fn bounces_by_week(self, last_week: i64, this_week: i64) -> Result<Vec<KindTally>> {
        let mut statement = self.db.prepare_cached(
            "SELECT kind, sum(NOT accept) FILTER (WHERE at > ?2), sum(NOT accept) FILTER (WHERE at <= ?2)
             FROM reviews WHERE at > ?1 AND judge != ?3 GROUP BY kind ORDER BY 2 DESC, 1 LIMIT 20",
        )?;
        let rows = statement.query_map(
            params![last_week, this_week, Judge::Conflict as i32],
            |row| {
                Ok(KindTally {
                    kind: row.get(0)?,
                    this_week: row.get(1)?,
                    last_week: row.get(2)?,
                })
            },
        )?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    pub(crate) fn column_size(self, status: Status) -> Result<u64> {
        let sql = "SELECT size FROM column_sizes WHERE status = ?";
        Ok(self.value(sql, [status as i32])?.unwrap_or(0))
    }

    pub(crate) fn column_head(self, status: Status, count: u32) -> Result<Vec<Card>> {
        let order = match status {
            Status::Done | Status::Archived => "id DESC",
            _ => "landing DESC, in_run DESC, priority DESC, id",
        };
        let sql = format!(
            "SELECT data FROM cards WHERE status = ? AND NOT is_job ORDER BY {order} LIMIT ?"
        );
        self.page(&sql, params![status as i32, count], usize::MAX)
    }

    pub(crate) fn first_card(self) -> Result<Option<Card>> {
        self.message("SELECT data FROM cards ORDER BY id LIMIT 1", [])
    }

    pub(crate) fn newest_runs(self, count: u32) -> Result<Vec<Run>> {
        let sql = "SELECT data FROM runs ORDER BY number DESC LIMIT ?";
        self.newest(sql, [count], PAGE_BYTES / 2)
    }
}
