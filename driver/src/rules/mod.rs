//! The tick's rules, as pure functions of the charter, the board and the time.

pub(crate) mod cadence;
pub(crate) mod calibrating;
mod facts;
pub(crate) mod imports;
pub(crate) mod limits;
pub(crate) mod moves;
pub(crate) mod premortem;
pub(crate) mod proposal;
mod refusal;
pub(crate) mod schedule;

use std::time::Duration;

pub(crate) use facts::Facts;
pub(crate) use refusal::Refusal;

pub(crate) const HOUR_MILLIS: i64 = 3600 * 1000;
pub(crate) const DAY_MILLIS: i64 = 24 * HOUR_MILLIS;

pub(crate) fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}
