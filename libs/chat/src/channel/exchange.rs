//! What passes between any channel and its callers.

use std::time::Duration;

/// A chat and a message in it. It is never used twice.
pub type MessageId = (i64, i64);

/// How far the messages have been read. Handing it back lets the channel forget them.
pub type Cursor = Option<i64>;

pub struct Message {
    pub id: MessageId,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{words}")]
pub struct Failure {
    pub cause: Cause,
    /// For the owner, with the remedy. They never hold a credential.
    pub(super) words: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The request had no effect.
    NotTaken,
    /// The request went out, so it may have had its effect.
    Unanswered,
    /// The channel asks for this pause.
    TooFast(Duration),
    /// The chat has a new id.
    Moved { from: i64, to: i64 },
}
