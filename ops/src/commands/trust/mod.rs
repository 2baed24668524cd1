//! The commands that say how far to trust the work.

pub(crate) mod calibrate;
pub(crate) mod explain;
pub(crate) mod replay;
mod score_view;
