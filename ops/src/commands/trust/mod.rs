//! The commands that say how far to trust the work.

mod calibrate;
mod explain;
mod replay;
mod score_view;

use std::{path::Path, process::ExitCode};

use anyhow::Result;
use clap::Subcommand;
use project::Project;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Say why a run or a card went wrong, and what is most likely to help
    Explain {
        /// A run's id or a card's number
        id: String,
    },
    /// Measure the critic on cases that are known to be good or faulty
    Calibrate(calibrate::Arguments),
    /// Do a finished run again from its evidence, with no model and no web
    Replay(replay::Arguments),
}

pub(crate) async fn dispatch(folder: &Path, command: Command, json: bool) -> Result<ExitCode> {
    let project = Project::open(folder).await?;
    match command {
        Command::Replay(arguments) => return replay::replay(&project, arguments, json).await,
        Command::Explain { id } => explain::explain(&project, &id, json).await?,
        Command::Calibrate(arguments) => calibrate::calibrate(&project, arguments, json).await?,
    }
    Ok(ExitCode::SUCCESS)
}
