//! What the digest, the watchdog and the page read.

use proto::{
    Alarms, Card, CardBrief, Column, Empty, Overview, ReadOverviewRequest, Status, Tally, one_line,
};

use crate::txn::{Result, Txn};

const DAY: i64 = 24 * 3600 * 1000;
const DAYS_SHOWN: i64 = 14;
const CARDS_SHOWN: u32 = 30;
const RUNS_SHOWN: u32 = 8;

impl Txn<'_> {
    pub(crate) fn read_overview(&mut self, request: ReadOverviewRequest) -> Result<Overview> {
        let (tables, now) = (self.tables, self.now);
        let columns = Status::COLUMNS
            .into_iter()
            .map(|status| self.column(status));
        let shipped = tables.newest_done(request.since, CARDS_SHOWN)?;
        Ok(Overview {
            at: now,
            columns: columns.collect::<Result<_>>()?,
            runs: tables.newest_runs(RUNS_SHOWN)?,
            days: self.days()?,
            kinds: tables.bounces_by_week(now - 14 * DAY, now - 7 * DAY)?,
            shipped: shipped.iter().map(brief).collect(),
            shipped_count: tables.count_done(request.since, now)?,
            last_done_at: tables.last_milestone("done")?.map_or(0, |done| done.at),
        })
    }

    pub(crate) fn read_alarms(&mut self, _: Empty) -> Result<Alarms> {
        Ok(Alarms {
            overspend: self.tables.last_milestone("overspend")?,
            credential: self.tables.last_milestone("credential")?,
        })
    }

    fn column(&self, status: Status) -> Result<Column> {
        let cards = self.tables.column_head(status, CARDS_SHOWN)?;
        Ok(Column {
            status: status.into(),
            count: self.tables.column_size(status)?,
            cards: cards.iter().map(brief).collect(),
        })
    }

    /// A day before the first card was not measured, so it is left out.
    fn days(&self) -> Result<Vec<Tally>> {
        let Some(first) = self.tables.first_card()? else {
            return Ok(Vec::new());
        };
        let ends = (0..DAYS_SHOWN).rev().map(|back| self.now - back * DAY);
        ends.filter(|end| *end >= first.created_at)
            .map(|end| self.tables.tally(end - DAY, end))
            .collect()
    }
}

fn brief(card: &Card) -> CardBrief {
    let proved = card.verdict.as_ref().is_some_and(|verdict| verdict.proved);
    CardBrief {
        id: card.id,
        title: one_line(&card.spec().title, 200),
        kind: one_line(&card.spec().kind, 40),
        bounces: card.bounces,
        reason: one_line(&card.reason, 200),
        parked: card.is_parked(),
        unproved: !card.commit.is_empty() && !proved,
    }
}
