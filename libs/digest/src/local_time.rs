//! Times as the owner reads them.

use chat::{DAY, HOUR};
use jiff::{Timestamp, tz::TimeZone};
use project::Config;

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
        millis @ ..HOUR => format!("{} min", millis / 60_000),
        millis if millis < 2 * DAY => format!("{:.1} h", millis as f64 / HOUR as f64),
        millis => format!("{} days", millis / DAY),
    }
}
