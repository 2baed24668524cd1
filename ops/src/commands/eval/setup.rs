//! What the owner asked for, and what every run of the suite shares.

use std::{num::NonZeroU32, time::Duration};

use clap::Args;
use project::{Config, Project, STOP_REASON};
use proto::Phase;
use suite::Suite;
use tokio_util::sync::CancellationToken;

#[derive(Args)]
pub(crate) struct Arguments {
    /// all, a tag of the built-in tasks such as quick or python, or a folder of your own tasks
    #[arg(default_value = "all")]
    pub(super) suite: String,
    /// Only this task
    #[arg(long = "task", value_name = "NAME")]
    pub(super) tasks: Vec<String>,
    /// Try each task this many times
    #[arg(long, value_name = "N", default_value = "1")]
    pub(super) repeat: NonZeroU32,
    /// Start each run at research, prd or implement
    #[arg(long, value_name = "PHASE", default_value = "research", value_parser = first_phase)]
    pub(super) from: Phase,
    /// Stop a run that takes longer, and count it as failed
    #[arg(long, value_name = "TIME", default_value = "20m", value_parser = humantime::parse_duration)]
    pub(super) time_limit: Duration,
    /// Start again, and do not resume an interrupted suite
    #[arg(long)]
    pub(super) fresh: bool,
    /// Only see that each task's hidden tests fail at the start and pass on its solution
    #[arg(long)]
    pub(super) dry_run: bool,
}

fn first_phase(name: &str) -> Result<Phase, &'static str> {
    let phases = [Phase::Research, Phase::Prd, Phase::Implement];
    let phase = Phase::from_name(name).filter(|phase| phases.contains(phase));
    phase.ok_or("choose research, prd or implement")
}

pub(super) struct Eval<'a> {
    pub(super) owners: &'a Project,
    pub(super) config: Config,
    pub(super) suite: Suite,
    pub(super) arguments: Arguments,
    pub(super) interrupted: CancellationToken,
}

impl Eval<'_> {
    /// Resolves with the reason to give the suite up.
    pub(super) async fn halted(&self) -> &'static str {
        tokio::select! {
            () = self.interrupted.cancelled() => "it was interrupted",
            () = self.owners.until_stopped() => STOP_REASON,
        }
    }
}
