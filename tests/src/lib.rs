//! The test kit: fakes of the model and of outside services, and a project to run the real
//! programs on. NATS, SQLite, git and the sandbox are never faked.

mod browser;
mod github;
mod model;
mod process;
mod script;
mod server;
mod telegram;
mod wait;
mod world;

pub use browser::Browser;
pub use github::{FakeGitHub, PR_URL};
pub use model::{Asked, FakeModel, Say};
pub use process::{Finished, Running, is_alive, processes_naming, program, signal};
pub use script::*;
pub use server::{Server, block_on, site};
pub use telegram::{BOT_TOKEN, FakeTelegram, Fault, OWNER_ID};
pub use wait::{until, until_true};
pub use world::{World, files_in};
