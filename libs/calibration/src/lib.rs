//! Known cases for the critic, and its score on them.
//!
//! Cases come in a [`Pair`]: the same card and summary, with good work and with a planted fault.
//! So nothing but the work itself tells the two apart. The labels are model-labelled.

mod cases;
mod score;

pub use cases::{Files, Pair, faults, plan};
pub use score::{Gap, Rate, Score, gap};
