//! How much one tick may do.

pub(crate) const CARDS_PER_TICK: usize = 3;
pub(crate) const READY_MAX: usize = 5;
/// Cards that wait are not ready, so they need a limit of their own.
pub(crate) const WAITING_MAX: usize = 10;

/// A tick makes one kind.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub(crate) enum Move {
    #[strum(to_string = "added new cards")]
    NewCards,
    #[strum(to_string = "given a blocked card a new approach")]
    NewApproach,
    #[strum(to_string = "added a premortem")]
    Premortem,
}
