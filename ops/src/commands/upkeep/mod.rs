//! What keeps a project running for weeks: services, backups and clean-up.

mod backup;
pub(crate) mod daily;
mod gc;
mod restore;
mod service;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{
    CommandFactory, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use clap_complete::Shell;
use client::Board;
use project::{Project, State, Wants};

use crate::{cli::Cli, output, session, supervisor};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the project under launchd or systemd
    #[command(subcommand)]
    Service(service::Command),
    /// Copy the board and pushloop's repository, while work goes on
    Backup {
        /// A new folder for the copy; otherwise it goes in the state folder
        #[arg(value_name = "DIR")]
        to: Option<PathBuf>,
    },
    /// Put a backup in place of the board, which is kept aside
    Restore {
        /// The backup's folder; otherwise the newest in the state folder
        #[arg(value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Remove idle worktrees, old transcripts and unused blobs
    Gc,
    /// Print a completion script for a shell
    Completions { shell: Shell },
    /// The job that launchd or systemd runs
    #[command(hide = true)]
    Serve {
        #[arg(value_parser = service_name())]
        role: &'static str,
    },
}

fn service_name() -> impl TypedValueParser<Value = &'static str> {
    PossibleValuesParser::new(State::SERVICES).try_map(|name| {
        let known = State::SERVICES.into_iter().find(|known| *known == name);
        known.ok_or("there is no such service")
    })
}

pub(super) async fn dispatch(folder: &Path, command: Command, json: bool) -> Result<()> {
    let project = async || Project::open(folder).await;
    match command {
        Command::Service(command) => service::dispatch(folder, command, json).await,
        Command::Backup { to } => backup::backup(&project().await?, to, json).await,
        Command::Restore { from } => restore::restore(&project().await?, from, json).await,
        Command::Gc => gc::gc(&project().await?, json).await,
        Command::Serve { role } => supervisor::serve(&project().await?, role).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pushloop", &mut script);
            output::line(String::from_utf8_lossy(&script).trim_end());
            Ok(())
        }
    }
}

/// A large board takes its time, so there is no limit on the wait.
async fn in_turn<T>(project: &Project, work: impl AsyncFnOnce(&Board) -> Result<T>) -> Result<T> {
    session::with_services(project, &Wants::default(), None, async |board| {
        let _turn = take_turn(project.state()).await?;
        work(board).await
    })
    .await
}

/// A backup, a collection and a restore each need the store to themselves.
async fn take_turn(state: &State) -> Result<std::fs::File> {
    loop {
        if let Some(turn) = state.try_lock("upkeep")? {
            return Ok(turn);
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
}
