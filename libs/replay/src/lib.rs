//! A run's [`Recording`], and how a replay of it differs.
//!
//! A replay is recorded as the run was, and [`compare`] is a pure function of the two. A
//! [`Script`] is what the services of a throwaway project play in place of a model.

mod compare;
mod noise;
mod recording;
mod script;

pub use compare::{Comparison, Difference, compare};
pub use recording::{
    Attempt, Check, Conditions, FILE, FORMAT, RecordedRun, Recording, Review, Step,
};
pub use script::{Script, relocate};
