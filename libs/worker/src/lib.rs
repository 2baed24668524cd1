//! What the roles that claim cards share: claims, heartbeats, STOP, models and workspaces.

mod branch;
mod brief;
mod claims;
mod journal;
mod lease;
mod models;
mod playback;
mod turns;
mod workspace;

pub use branch::{branch_tip, with_owner_commits};
pub use brief::{Brief, numbered};
pub use claims::work;
pub use lease::Lease;
pub use models::connect_model;
pub use workspace::{Workspace, expand, kept_paths, sandbox_backend};
