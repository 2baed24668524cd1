//! The agent loop, over model, tool and journal traits.
//!
//! Everything the loop knows is in one append-only transcript, so an attempt that is started
//! again goes on from its last entry.

// These traits are used on one thread, so their futures need no `Send` bound.
#![allow(async_fn_in_trait)]

mod asking;
mod attempt;
mod detectors;
mod guided;
mod ladder;
mod prompt;
mod run;
mod trim;

use anyhow::Result;
use model::{Request, ToolSpec};
use proto::{Entry, Finish, Reservation, Spend, Step};

pub use attempt::{Agent, Options};
pub use guided::{Guide, Halt, NoGuide, Question, Session};
pub use ladder::{Climb, Price, Rung};

/// The tool named in the step that answers a reply with no usable call.
pub const NO_CALL: &str = Step::NO_CALL;

/// A role's models, cheapest first.
pub trait Models {
    /// A position past the top of the ladder gives the top.
    async fn rung(&mut self, position: u32) -> Result<Rung, model::Error>;
    async fn ask(&mut self, position: u32, request: &Request)
    -> Result<model::Reply, model::Error>;
    /// Returns when it is this attempt's turn to send the request.
    async fn take_turn(&self, position: u32, request: &Request) -> Result<()>;
    /// Lets other attempts use the server until the next turn is taken.
    async fn yield_turn(&self) -> Result<()>;
}

pub trait Tools {
    fn specs(&self) -> Vec<ToolSpec>;

    /// A mistake in the call is a failed step. An error means that the harness itself broke.
    async fn call(&mut self, call: &model::Call, occasion: Occasion) -> Result<Step>;

    /// Whether the tool touches nothing but the worktree, so that a replay may call it again.
    fn is_local(&self, _tool: &str) -> bool {
        false
    }

    /// The one call that a reply without any is taken to have meant, such as a verdict.
    fn expected(&self) -> Option<&'static str> {
        None
    }

    /// For a model that is stuck: the call that hands in its work, if that is sound after all.
    async fn last_resort(&mut self) -> Result<Option<(&'static str, serde_json::Value)>> {
        Ok(None)
    }
}

/// What a tool needs to know about the attempt so far.
#[derive(Clone, Copy, Debug)]
pub struct Occasion {
    /// The most output that the model's window has room for.
    pub output_bytes: usize,
    pub steps: u32,
    pub surfaced_steps: u32,
    /// The model reads this call's result before any other call is made.
    pub is_last: bool,
}

/// Where the transcript and the budget are kept.
pub trait Journal {
    async fn read(&self) -> Result<Vec<Entry>>;
    /// Returns the entry as it was stored, with secrets masked.
    async fn append(&self, entry: Entry) -> Result<Entry>;
    async fn picture(&self, blob: &str) -> Result<Vec<u8>>;
    async fn reserve(&self, worst_case: Spend) -> Result<Reservation>;
    async fn refund(&self) -> Result<()>;
    async fn tell_owner(&self, text: &str) -> Result<()>;
}

/// How an attempt ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Finished(Finish),
    /// The model went round in circles.
    Stuck(String),
    /// A guide tried all that it may, and nothing passed the checks.
    Exhausted(String),
    /// The server keeps failing on this attempt's requests.
    ServerFailed(String),
    /// The journal refused the next call.
    OverBudget(String),
    /// The model cannot be used, through no fault of the card.
    NoModel(String),
    /// The server's context is smaller than it was taken to be.
    NoRoom(String),
    /// The card alone is more than the model's window holds.
    TooLarge(String),
}
