//! Token counts without a tokeniser.
//!
//! Bytes divided by four is wrong by a factor of four on digits, so text is split into runs of one
//! kind of character, much as tokenisers split it, and each kind has its own price.

use crate::{Message, ToolSpec};

// What chat templates add around each part.
const REPLY_OPENING_TOKENS: u64 = 8;
const MESSAGE_TOKENS: u64 = 6;
const CALL_TOKENS: u64 = 24;
const RESULT_TOKENS: u64 = 14;
const TOOL_TOKENS: u64 = 20;
const TOOL_INSTRUCTIONS_TOKENS: u64 = 70;
/// A screenshot of about a megapixel.
const IMAGE_TOKENS: u64 = 1_600;

/// A slightly high guess at the size of a prompt.
pub fn estimate_tokens(messages: &[Message], tools: &[ToolSpec]) -> u64 {
    let mut tokens = REPLY_OPENING_TOKENS + messages.iter().map(message_tokens).sum::<u64>();
    if !tools.is_empty() {
        tokens += TOOL_INSTRUCTIONS_TOKENS + tools.iter().map(tool_tokens).sum::<u64>();
    }
    tokens
}

/// A slightly high guess at the size of a text.
pub fn estimate_text_tokens(text: &str) -> u64 {
    let price = |(kind, bytes): (Kind, u64)| match kind {
        Kind::Lowercase => bytes.div_ceil(6),
        Kind::Uppercase => bytes / 2,
        Kind::Digit => bytes + 1,
        Kind::Symbol => (2 * bytes).div_ceil(3),
        // One space joins the word after it.
        Kind::Space => (bytes - 1).div_ceil(8),
        Kind::Control => bytes,
        Kind::NonAscii => bytes.div_ceil(2),
    };
    let tokens: u64 = runs(text).map(price).sum();
    tokens.max(u64::from(!text.is_empty()))
}

/// A count that even a very efficient tokeniser reaches: one token a word, and little else.
pub(crate) fn fewest_text_tokens(text: &str) -> u64 {
    let price = |(kind, bytes): (Kind, u64)| match kind {
        Kind::Lowercase => (bytes / 16).max(1),
        Kind::Digit => bytes.div_ceil(3),
        Kind::Uppercase | Kind::NonAscii => bytes / 16,
        Kind::Symbol | Kind::Space | Kind::Control => 0,
    };
    let tokens: u64 = runs(text).map(price).sum();
    // Some proxies report bytes divided by four in place of a count.
    tokens.min(text.len() as u64 / 4)
}

fn message_tokens(message: &Message) -> u64 {
    let extra = match message {
        Message::System(_) => 0,
        Message::User { images, .. } => IMAGE_TOKENS * images.len() as u64,
        Message::Assistant { reasoning, .. } => estimate_text_tokens(reasoning),
        Message::Tool { .. } => RESULT_TOKENS,
    };
    let calls = message.calls().iter().map(|call| {
        CALL_TOKENS + estimate_text_tokens(&format!("{} {}", call.name, call.arguments))
    });
    MESSAGE_TOKENS + estimate_text_tokens(message.text()) + extra + calls.sum::<u64>()
}

fn tool_tokens(tool: &ToolSpec) -> u64 {
    let text = format!("{} {} {}", tool.name, tool.description, tool.parameters);
    TOOL_TOKENS + estimate_text_tokens(&text)
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Lowercase,
    Uppercase,
    Digit,
    Symbol,
    Space,
    Control,
    NonAscii,
}

fn kind(byte: u8) -> Kind {
    match byte {
        b'a'..=b'z' => Kind::Lowercase,
        b'A'..=b'Z' => Kind::Uppercase,
        b'0'..=b'9' => Kind::Digit,
        b' ' => Kind::Space,
        0x00..=0x1f | 0x7f => Kind::Control,
        0x80.. => Kind::NonAscii,
        _ => Kind::Symbol,
    }
}

/// Each run's kind and length in bytes.
fn runs(text: &str) -> impl Iterator<Item = (Kind, u64)> {
    let runs = text.as_bytes().chunk_by(|&a, &b| kind(a) == kind(b));
    runs.map(|run| (kind(run[0]), run.len() as u64))
}
