//! The few calls of Telegram's Bot API that pushloop makes. Every message is plain text.
//!
//! The token is part of each URL, so no error from here holds a URL.

mod bot;
mod update;

pub use bot::{Bot, Error};
pub use update::{Message, Update};

/// The most that a message holds. Counting UTF-16 units keeps to every reading of that limit.
pub const MESSAGE_UNITS_MAX: usize = 4096;

pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}
