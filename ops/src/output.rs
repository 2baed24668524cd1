//! Printing. Text from users, models and the web never reaches a terminal as a control code.

use std::{
    fmt::Display,
    io::{Write, stdout},
};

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

/// A command's result: as data with `--json`, and otherwise in words.
pub(crate) fn result(as_json: bool, data: impl Serialize, words: impl Display) -> Result<()> {
    if as_json {
        return json(&data);
    }
    say!("{words}");
    Ok(())
}

/// The local time of day.
pub(crate) fn clock(millis: i64) -> String {
    digest::local(millis, &jiff::tz::TimeZone::system(), "%H:%M:%S")
}
