//! A project's config, paths and state folder.

mod config;
mod holds;
mod identity;
mod project;
mod state;

pub use config::{Climb, Config, ModelConfig, Price, SandboxBackend};
pub use holds::{Hold, Wants};
pub use project::{CHARTER_FILE, CONFIG_FILE, Project, RUBRIC_FILE, STARTER_FILES};
pub use state::{State, write_atomically};
