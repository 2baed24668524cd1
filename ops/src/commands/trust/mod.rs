//! The commands that say how far to trust the work.

pub(crate) mod calibrate;
mod explain;
pub(crate) mod replay;
mod score_view;

pub(crate) use calibrate::calibrate;
pub(crate) use explain::explain;
pub(crate) use replay::replay;
