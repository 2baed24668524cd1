//! Parses source files: where they are broken, and the definitions in them.
//!
//! Everything here is a pure function of text with LF line endings.

mod errors;
mod imports;
mod item;
mod language;
mod merge;
mod placing;
mod show;
#[cfg(test)]
mod tests;
mod text;

pub use errors::broken_lines;
pub use language::Language;
pub use merge::{Offer, Snippet};
pub use text::has_word;
