//! The test kit: fakes of the model and of outside services, and a project to run the real
//! programs on. NATS, SQLite, git and the sandbox are never faked.

mod github;
mod model;
mod process;
mod script;
mod server;
mod wait;
mod world;

pub use github::{FakeGitHub, PR_URL};
pub use model::{Asked, FakeModel, Say};
pub use process::{Finished, Running, is_alive, processes_naming, program, signal};
pub use script::*;
pub use server::{Server, block_on, site};
pub use wait::{until, until_true};
pub use world::{World, files_in};
