//! Tasks with hidden tests, and a model's score on them.

mod choice;
mod commits;
mod score;
mod task;

pub use choice::Suite;
pub use score::{Ending, Score, Tally, Trial};
pub use task::Task;
