//! `pushloop eval`: take tasks with hidden tests through real runs, and say how the model did.

mod hidden;
mod ledger;
mod setup;
mod stage;
mod trial;
mod view;

use std::path::Path;

use anyhow::{Context, Result};
use project::Project;
use suite::{Score, Suite, Task};

use crate::{output, preflight};
use ledger::Ledger;
pub(crate) use setup::Arguments;
use setup::Eval;

pub(crate) async fn eval(folder: &Path, arguments: Arguments, json: bool) -> Result<()> {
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
    let models = preflight::models(owners, &eval.config).await?;
    let mut ledger = Ledger::open(&eval, &models)?;
    eval.try_all(&mut ledger).await?;
    let report = view::Report {
        suite: &eval.arguments.suite,
        models,
        from: eval.arguments.from.to_string(),
        time_limit_s: eval.arguments.time_limit.as_secs(),
        score: Score::of(ledger.close()?),
    };
    output::result(json, &report, &report)
}

impl Eval<'_> {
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
