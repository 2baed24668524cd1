//! What an agent may do: the deny-list and the supervision modes. Nothing here does I/O.
//!
//! [`check_command`] and [`check_write`] give the model a clear "no" in every mode. They are a
//! guard rail, and the sandbox is the wall. [`decide`] says which steps wait for the owner.

mod denial;
mod deny_list;
mod judge;
mod mode;
mod reading;
mod risk;

pub use denial::Denial;
pub use deny_list::{check_command, check_write};
pub use mode::{Decision, Mode, Tally, UnknownMode, decide};
pub use risk::Risk;
