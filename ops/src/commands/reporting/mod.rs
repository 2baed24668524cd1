mod digest;
mod telegram;

use std::path::Path;

use anyhow::Result;
use clap::Subcommand;
use project::Project;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the daily digest as it stands now
    Digest {
        /// Also send it to Telegram
        #[arg(long)]
        send: bool,
    },
    /// Connect a Telegram bot: find the chat and your id from your first message to it
    Telegram {
        /// Your numeric Telegram id; needed only if others have written to the bot too
        #[arg(long, value_name = "ID")]
        owner: Option<i64>,
    },
}

pub(super) async fn dispatch(folder: &Path, command: Command, json: bool) -> Result<()> {
    let project = Project::open(folder).await?;
    match command {
        Command::Digest { send } => digest::digest(&project, send, json).await,
        Command::Telegram { owner } => telegram::connect(&project, owner, json).await,
    }
}
