//! Printing. Text from users, models and the web never reaches a terminal as a control code.

use std::io::{Write, stdout};

use anyhow::Result;
use serde::Serialize;

/// `println!` for text that may hold anything.
macro_rules! say {
    ($($argument:tt)*) => {
        $crate::output::line(&text::printable(&format!($($argument)*)))
    };
}

macro_rules! warn {
    ($($argument:tt)*) => {
        eprintln!("warning: {}", text::one_line(&format!($($argument)*), 1_000))
    };
}

/// A reader that has gone, as `head` does, is no reason to fail.
pub(crate) fn line(text: &str) {
    let _ = writeln!(stdout(), "{text}");
}

/// Without a line break.
pub(crate) fn part(text: &str) {
    let _ = write!(stdout(), "{text}");
}

pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    line(&serde_json::to_string(value)?);
    Ok(())
}

/// The local time of day.
pub(crate) fn clock(millis: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(millis).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%H:%M:%S")
        .to_string()
}
