//! Parses source files: where they are broken, the definitions and tests in them, and small ways
//! to break what has changed.
//!
//! Everything here is a pure function of text.

mod additions;
mod cases;
mod change;
mod errors;
mod functions;
mod imports;
mod item;
mod language;
mod merge;
mod mutant;
mod placing;
mod show;
mod slips;
mod stubs;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

pub use additions::Addition;
pub use cases::Case;
pub use change::{ChangedFunction, CodeChange};
pub use errors::broken_lines;
pub use language::Language;
pub use merge::{Offer, Snippet};
pub use mutant::Mutant;
pub use text::has_word;
