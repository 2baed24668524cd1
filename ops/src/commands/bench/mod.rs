//! The load generator. Each bench runs real services over the real bus at full durability, and
//! checks afterwards that the work was done.

mod board;
mod builder;
mod critic;
mod driver;
mod figures;
mod idle;
mod load;
mod meter;
mod model;
mod reporter;
mod rig;
mod script;
mod stand_in;

use anyhow::{Context, Result};
use clap::{ValueEnum, value_parser};
use serde_json::json;

use figures::Figures;
use rig::{Rig, Size};

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// Cards from added to done
    Board,
    /// Ticks
    Driver,
    /// Cards from ready to submitted
    Builder,
    /// Cards from submitted to landed
    Critic,
    /// The page and the digest
    Reporter,
    /// How busy a backlog keeps the model, and how much of each prompt it has cached
    Model,
    /// All six processes with nothing to do
    Idle,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_name = "ROLE")]
    target: Target,
    /// How many call at once; for `builder` and `model`, how many builders there are
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..))]
    clients: Option<u8>,
    /// How many cycles to time
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    cards: Option<u32>,
    /// First fill the board with this many done cards, of 10 events each
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=1_000_000))]
    history: u32,
    /// For `board`: land all cards on one branch, which takes one review at a time
    #[arg(long)]
    one_branch: bool,
    /// For `model`: how many attempts may use the server at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    concurrency: u32,
    /// For `model`: have this real server read each prompt, in place of a pause of 1 s
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// The model on that server, if it has several
    #[arg(long, value_name = "NAME", requires = "server")]
    model: Option<String>,
}

impl Args {
    fn size(&self) -> Size {
        let (clients, cards) = match self.target {
            Target::Board => (32, 10_000),
            Target::Driver | Target::Builder | Target::Critic => (1, 50),
            Target::Reporter => (1, 500),
            Target::Model => (1, 6),
            Target::Idle => (1, 1),
        };
        let clients = match self.target {
            // There is one tick at a time.
            Target::Driver => 1,
            _ => self.clients.unwrap_or(clients),
        };
        let cards = self.cards.unwrap_or(cards);
        Size { clients, cards }
    }
}

pub(crate) async fn bench(args: &Args, json: bool) -> Result<()> {
    if cfg!(debug_assertions) {
        warn!("this is a debug build, which is several times slower than an installed one");
    }
    let interrupted = service::on_termination()?;
    let rig = Rig::new(args.size()).await?;
    let figures = interrupted.run_until_cancelled(measure(&rig, args)).await;
    rig.remove().await?;
    let figures = figures.context("the bench was interrupted")??;

    let name = args.target.to_possible_value().unwrap_or_default();
    let (role, Size { clients, cards }, history) = (name.get_name(), args.size(), args.history);
    let about = json!({"role": role, "clients": clients, "cards": cards, "history": history});
    let title = format!("{role}: {cards} cycles, {clients} at a time, after {history} done cards");
    figures.print(about, &title, json)
}

async fn measure(rig: &Rig, args: &Args) -> Result<Figures> {
    board::fill(rig, args.history).await?;
    match args.target {
        Target::Board => board::bench(rig, args.one_branch).await,
        Target::Driver => driver::bench(rig).await,
        Target::Builder => builder::bench(rig).await,
        Target::Critic => critic::bench(rig).await,
        Target::Reporter => reporter::bench(rig).await,
        Target::Model => {
            let pace = model::pace(args.server.clone(), args.model.clone()).await?;
            model::bench(rig, pace, args.concurrency).await
        }
        Target::Idle => idle::bench(rig).await,
    }
}
