//! Times are milliseconds since the Unix epoch, as on the board.

use jiff::{Timestamp, civil::Time, tz::TimeZone};
use project::Config;
use serde::{Deserialize, Serialize};

const MINUTE: i64 = 60_000;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// The owner's time zone.
pub fn zone(config: &Config) -> TimeZone {
    let named = config.digest.time_zone.as_ref();
    let named = named.and_then(|name| TimeZone::get(name).ok());
    named.unwrap_or_else(TimeZone::system)
}

/// A time on the owner's clock, in a `strftime` format.
pub fn local(at: i64, zone: &TimeZone, format: &str) -> String {
    let at = Timestamp::from_millisecond(at).unwrap_or_default();
    zone.to_datetime(at).strftime(format).to_string()
}

/// Such as `12 min` or `6.5 h`.
pub fn span(millis: i64) -> String {
    match millis.max(0) {
        millis @ ..HOUR => format!("{} min", millis / MINUTE),
        millis if millis < 2 * DAY => format!("{:.1} h", millis as f64 / HOUR as f64),
        millis => format!("{} days", millis / DAY),
    }
}

/// Which digests have had their turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    /// When the project was first watched. No digest is owed from before that.
    pub began_at: Option<i64>,
    /// The local date of the last one, as `2026-03-08`.
    pub last_date: String,
}

impl Schedule {
    /// Today's date, if its digest is owed. A time that a clock change skips comes an hour
    /// later, and one that it repeats counts the first time.
    pub fn due(&self, now: i64, zone: &TimeZone, (hour, minute): (i8, i8)) -> Option<String> {
        let today = zone
            .to_datetime(Timestamp::from_millisecond(now).ok()?)
            .date();
        let turn = today.to_datetime(Time::new(hour, minute, 0, 0).ok()?);
        let turn = zone.to_timestamp(turn).ok()?.as_millisecond();
        let is_owed = turn <= now && self.began_at? < turn + MINUTE;
        Some(today.to_string()).filter(|today| is_owed && *today > self.last_date)
    }
}
