//! What a runner says of each test.
//!
//! `shim.sh` asks the runners for it and `capture` fetches their reports. Each other file reads
//! one format.

mod capture;
mod cargo;
mod go;
mod jest;
mod junit;
mod model;
mod tally;
mod tap;
mod unittest;

pub(crate) use capture::{Capture, Linters};
pub(crate) use model::{Results, State, Test};
pub(crate) use tally::{Tally, shortfall};
