//! `pushloop eval`: take tasks with hidden tests through real runs, and say how the model did.

mod hidden;
mod ledger;
mod trial;
mod view;

use std::{num::NonZeroU32, path::Path, time::Duration};

use anyhow::{Context, Result};
use clap::Args;
use project::{Config, Project, STOP_REASON};
use proto::Phase;
use suite::{Score, Suite, Task};
use tokio_util::sync::CancellationToken;

use crate::{output, preflight};
use ledger::Ledger;

#[derive(Args)]
pub(crate) struct Arguments {
    /// all, a tag of the built-in tasks such as quick or python, or a folder of your own tasks
    #[arg(default_value = "all")]
    suite: String,
    /// Only this task
    #[arg(long = "task", value_name = "NAME")]
    tasks: Vec<String>,
    /// Try each task this many times
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,
    /// Start each run at research, prd or implement
    #[arg(long, value_name = "PHASE", default_value = "research", value_parser = first_phase)]
    from: Phase,
    /// Stop a run that takes longer, and count it as failed
    #[arg(long, value_name = "TIME", default_value = "20m", value_parser = humantime::parse_duration)]
    time_limit: Duration,
    /// Start again, and do not resume an interrupted suite
    #[arg(long)]
    fresh: bool,
    /// Only see that each task's hidden tests fail at the start and pass on its solution
    #[arg(long)]
    dry_run: bool,
}

fn first_phase(name: &str) -> Result<Phase, &'static str> {
    let phases = [Phase::Research, Phase::Prd, Phase::Implement];
    let phase = Phase::from_name(name).filter(|phase| phases.contains(phase));
    phase.ok_or("choose research, prd or implement")
}

/// What every run of the suite shares.
struct Eval<'a> {
    owners: &'a Project,
    config: Config,
    suite: Suite,
    arguments: Arguments,
    interrupted: CancellationToken,
}

pub(super) async fn eval(folder: &Path, arguments: Arguments, json: bool) -> Result<()> {
    let owners = &Project::open_anywhere(folder).await?;
    let mut suite = Suite::named(&arguments.suite, folder)?;
    suite.narrow(&arguments.tasks)?;
    let config = owners.check_config()?;
    preflight::not_stopped(owners)?;
    preflight::machine(&config).await?;
    let lock = owners.state().try_lock("eval")?;
    let _lock = lock.context("another `pushloop eval` is running; wait for it, or interrupt it")?;
    let eval = Eval {
        owners,
        config,
        suite,
        arguments,
        interrupted: service::on_termination()?,
    };
    if eval.arguments.dry_run {
        eval.check_tasks(&eval.suite.tasks).await?;
        return view::checked(&eval.suite.tasks, json);
    }
    let models = eval.models().await?;
    let mut ledger = Ledger::open(&eval, &models)?;
    eval.try_all(&mut ledger).await?;
    let report = view::Report {
        suite: &eval.arguments.suite,
        models,
        from: eval.arguments.from.to_string(),
        time_limit_s: eval.arguments.time_limit.as_secs(),
        score: Score::of(ledger.close()?),
    };
    match json {
        true => output::json(&report)?,
        false => say!("{report}"),
    }
    Ok(())
}

impl Eval<'_> {
    /// The models' names, once their servers have answered.
    async fn models(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (_, model) in preflight::distinct_models(&self.config) {
            let client = preflight::model(self.owners, &model).await?;
            names.push(client.name().to_owned());
        }
        names.dedup();
        Ok(names)
    }

    /// Resolves with the reason to give the suite up.
    async fn halted(&self) -> &'static str {
        tokio::select! {
            () = self.interrupted.cancelled() => "it was interrupted",
            () = self.owners.until_stopped() => STOP_REASON,
        }
    }

    /// Every task has its first try before any has its second.
    async fn try_all(&self, ledger: &mut Ledger) -> Result<()> {
        let (tasks, repeats) = (&self.suite.tasks, self.arguments.repeat.get());
        let all = tasks.len() * repeats as usize;
        if !ledger.trials.is_empty() {
            let done = ledger.trials.len();
            eprintln!("Resuming after {done} of {all} runs; --fresh starts again.");
        }
        let is_left = |task: &&Task| !ledger.has(task, repeats);
        self.check_tasks(tasks.iter().filter(is_left)).await?;
        for repeat in 1..=repeats {
            for task in tasks {
                if ledger.has(task, repeat) {
                    continue;
                }
                let place = format!("{:>2} of {all}", ledger.trials.len() + 1);
                eprintln!("{place}  {}", view::starting(task));
                let evidence = ledger.evidence_dir(task, repeat);
                let trial = self.try_task(task, repeat, evidence).await;
                let trial = trial.with_context(|| {
                    format!(
                        "{} was not counted, and the same command resumes there",
                        task.name
                    )
                })?;
                eprintln!("{place}  {}", view::line(&trial));
                ledger.add(trial)?;
            }
        }
        Ok(())
    }
}
