//! What keeps a project running for weeks: services, backups and clean-up.

mod backup;
pub(crate) mod daily;
mod gc;
mod lock;
mod restore;
pub(crate) mod service;

pub(crate) use backup::backup;
pub(crate) use gc::gc;
pub(crate) use restore::restore;
