//! Running totals. What happened in any span of time is the difference of two rows.

use proto::{Judge, Review};
use rusqlite::{OptionalExtension, params};

use super::Tables;
use crate::error::Result;

const OF_KIND: &str = "verdicts/";

#[derive(Clone, Copy)]
pub(crate) enum Counter<'a> {
    Done,
    Accepted,
    BouncedByChecks,
    BouncedByModel,
    SecondAttempts,
    /// On cards of this kind.
    Verdicts(&'a str),
    Bounces(&'a str),
    PromptBytes,
    RepeatedBytes,
}

impl Counter<'_> {
    /// These are stored, so they never change.
    fn name(self) -> String {
        match self {
            Counter::Done => "done".to_owned(),
            Counter::Accepted => "accepted".to_owned(),
            Counter::BouncedByChecks => "bounced by checks".to_owned(),
            Counter::BouncedByModel => "bounced by model".to_owned(),
            Counter::SecondAttempts => "second attempts".to_owned(),
            Counter::Verdicts(kind) => format!("{OF_KIND}{kind}"),
            Counter::Bounces(kind) => format!("bounces/{kind}"),
            Counter::PromptBytes => "prompt bytes".to_owned(),
            Counter::RepeatedBytes => "repeated bytes".to_owned(),
        }
    }
}

impl Tables<'_> {
    pub(crate) fn count(self, counter: Counter, at: i64, amount: u64) -> Result<()> {
        let name = counter.name();
        let (last_at, total) = self.last_total(&name, i64::MAX)?;
        // Totals must rise with time, so what a clock that ran ahead counted is brought back to now.
        if last_at > at {
            let sql = "DELETE FROM counters WHERE name = ? AND at > ?";
            self.execute(sql, params![name, at])?;
        }
        self.execute(
            "REPLACE INTO counters VALUES (?, ?, ?)",
            params![name, at, total.saturating_add(amount)],
        )
    }

    pub(crate) fn counted(self, counter: Counter, after: i64, until: i64) -> Result<u64> {
        let total = |at| self.last_total(&counter.name(), at).map(|(_, total)| total);
        Ok(total(until)?.saturating_sub(total(after)?))
    }

    /// 0 if it never has.
    pub(crate) fn last_rose_at(self, counter: Counter) -> Result<i64> {
        Ok(self.last_total(&counter.name(), i64::MAX)?.0)
    }

    fn last_total(self, name: &str, until: i64) -> Result<(i64, u64)> {
        let mut statement = self.db.prepare_cached(
            "SELECT at, total FROM counters WHERE name = ? AND at <= ? ORDER BY at DESC LIMIT 1",
        )?;
        let last = statement.query_row(params![name, until], |row| row.try_into());
        Ok(last.optional()?.unwrap_or_default())
    }

    /// A conflict or a request for proof finds no fault, so it is no verdict here.
    pub(super) fn count_review(self, review: &Review, attempt: u32) -> Result<()> {
        let (kind, judge) = (review.kind.as_str(), review.judge());
        let is_verdict = !matches!(judge, Judge::Conflict | Judge::Unproved);
        let is_bounce = is_verdict && !review.accept;
        let counters = [
            (Counter::Accepted, review.accept),
            (
                Counter::BouncedByChecks,
                is_bounce && judge == Judge::Checks,
            ),
            (Counter::BouncedByModel, is_bounce && judge == Judge::Model),
            (Counter::SecondAttempts, attempt == 2),
            (Counter::Verdicts(kind), is_verdict),
            (Counter::Bounces(kind), is_bounce),
        ];
        let mut rising = counters.into_iter().filter(|(_, rises)| *rises);
        rising.try_for_each(|(counter, _)| self.count(counter, review.at, 1))
    }

    /// The kinds of card that have had a verdict, in order. Each is one step through the index.
    pub(crate) fn judged_kinds(self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM counters WHERE name > ? ORDER BY name LIMIT 1";
        let (mut kinds, mut last) = (Vec::new(), OF_KIND.to_owned());
        while let Some(name) = self.value::<String>(sql, [&last])?
            && let Some(kind) = name.strip_prefix(OF_KIND)
        {
            kinds.push(kind.to_owned());
            last = name;
        }
        Ok(kinds)
    }
}
