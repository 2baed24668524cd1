//! What keeps a project running for weeks: services, backups and clean-up.

pub(crate) mod backup;
pub(crate) mod daily;
pub(crate) mod gc;
mod lock;
pub(crate) mod restore;
pub(crate) mod service;
