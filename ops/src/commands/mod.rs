//! One module for each verb.

mod answer;
pub(crate) mod bench;
mod card;
mod card_view;
mod doctor;
pub(crate) mod eval;
pub(crate) mod import;
mod init;
pub(crate) mod machines;
pub(crate) mod reporting;
mod run;
mod secret;
mod status;
mod stop;
mod tick;
pub(crate) mod trust;
mod up;
pub(crate) mod upkeep;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use project::Project;

use crate::{
    cli::{Cli, Command},
    supervisor,
};

pub(crate) async fn dispatch(cli: Cli) -> Result<ExitCode> {
    let Cli {
        folder,
        json,
        command,
    } = cli;
    let project = async || Project::open(&folder).await;
    let either = async || Project::open_or_joined(&folder).await;
    match command {
        Command::Run(arguments) => return run::run(&project().await?, arguments, json).await,
        Command::Doctor => return doctor::doctor(&folder, json).await,
        Command::Trust(command) => return trust::dispatch(&folder, command, json).await,
        Command::Eval(arguments) => eval::eval(&folder, arguments, json).await?,
        Command::Init { template } => init::init(&folder, &template, json).await?,
        Command::Up { only } => up::up(&project().await?, &only, json).await?,
        Command::Card(command) => card::card(&project().await?, command, json).await?,
        Command::Import(source) => import::import(&project().await?, source, json).await?,
        Command::Status => status::status(&project().await?, json).await?,
        Command::Watch(filter) => watch::watch(&project().await?, &filter, json).await?,
        Command::Tick => tick::tick(&project().await?, json).await?,
        Command::Tell { text } => tick::tell(&project().await?, &text, json).await?,
        Command::Stop => stop::stop(&either().await?, json)?,
        Command::Resume => stop::resume(&either().await?, json)?,
        Command::Approve { id } => answer::answer(&project().await?, id, true, json).await?,
        Command::Deny { id } => answer::answer(&project().await?, id, false, json).await?,
        Command::Secret(command) => secret::secret(&either().await?, command, json)?,
        Command::Reporting(command) => reporting::dispatch(&folder, command, json).await?,
        Command::Upkeep(command) => upkeep::dispatch(&folder, command, json).await?,
        Command::Machines(command) => machines::dispatch(&folder, command, json).await?,
        Command::Bench(arguments) => bench::bench(&arguments, json).await?,
        Command::Supervise => supervisor::supervise(&project().await?).await?,
    }
    Ok(ExitCode::SUCCESS)
}
