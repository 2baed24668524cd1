//! Stores the owner's secrets, and keeps their values out of any text that leaves a process.
//!
//! A [`Vault`] is the file behind `pushloop secret`. A [`Masker`] replaces values in whole texts,
//! and its [`MaskStream`] does the same for output that arrives in pieces.

mod masker;
mod spellings;
mod vault;

pub use masker::{MaskStream, Masker};
pub use vault::{Error, Vault};

/// Masking a shorter value would blank out ordinary words and numbers.
const VALUE_BYTES_MIN: usize = 8;
