//! What a runner says of each test.
//!
//! `shim.sh` asks the `runners` for it, and `capture` fetches their reports. `junit` and `tap`
//! read the formats that any runner may write.

mod capture;
mod habits;
mod junit;
mod model;
mod runners;
mod tally;
mod tap;

pub(crate) use capture::{Capture, Linters};
pub(crate) use model::{Results, State, Test};
pub(crate) use runners::Runner;
pub(crate) use tally::{Tally, shortfall};
