//! A project's config, paths and state folder.

mod config;
mod holds;
mod identity;
mod project;
mod state;
mod stop;
mod write;

pub use config::{Climb, Config, ModelConfig, Price, SandboxBackend};
pub use holds::{Hold, Wants};
pub use project::{CHARTER_FILE, CONFIG_FILE, Project, RUBRIC_FILE, STARTER_FILES};
pub use state::State;
pub use stop::STOP_REASON;
pub use write::{write_atomically, write_export};
