//! Checks as people type and read them. Nothing here runs one.

mod describe;
mod parse;
#[cfg(test)]
mod tests;

pub use describe::{bounds, describe};
pub use parse::{ParseError, parse};
