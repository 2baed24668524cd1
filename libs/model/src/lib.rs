//! A streaming chat client for Ollama and OpenAI-compatible servers.
//!
//! [`Client::connect`] finds out what the server is and what it serves; [`Client::ask`] makes one
//! call. A model's mistakes come back as a [`Reply`] with a [`Flaw`], a server's as an [`Error`].
//! This crate sends a request again only without a field that the server refused, and knows
//! nothing of budgets, prices or what a tool does.

mod body;
mod client;
mod conversation;
mod decoder;
mod discovery;
mod draft;
mod echo;
mod error;
mod markup;
mod optional;
mod refusal;
mod reply;
mod server;
mod settings;
mod shape;
mod tokens;
mod tool_spec;
mod truncation;
mod written_call;

#[cfg(test)]
mod fake_server;
#[cfg(test)]
mod recordings;

pub use client::Client;
pub use conversation::{Call, Labels, Message, Request, Sampling};
pub use error::Error;
pub use reply::{Flaw, Reply, Usage};
pub use settings::Settings;
pub use shape::Shape;
pub use tokens::{estimate_text_tokens, estimate_tokens};
pub use tool_spec::ToolSpec;
