//! A project's config, paths and state folder.

mod config;
mod demands;
mod identity;
mod joined;
mod logins;
mod machines;
mod project;
mod state;
mod stop;
mod throwaway;
mod write;

pub use config::{Climb, Config, MACHINES_PORT, ModelConfig, Price, SandboxBackend};
pub use demands::{Demand, Wants};
pub use logins::{OutsideBus, PINNED_NAME};
pub use machines::Machine;
pub use project::{CHARTER_FILE, CONFIG_FILE, DEFAULT_RUBRIC, Project, RUBRIC_FILE, STARTER_FILES};
pub use state::{CALIBRATE_LOCK, State};
pub use stop::STOP_REASON;
pub use write::{write_atomically, write_export};
