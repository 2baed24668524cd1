//! Runs a task's hidden tests, in the sandbox and never while a role is at work.

use anyhow::{Context, Result, anyhow, bail, ensure};
use checks::Observed;
use project::Project;
use proto::Outcome;
use suite::Task;
use worker::Workspace;

use super::Eval;

impl Eval<'_> {
    /// A task that is wrong, or whose toolchain is missing, would be counted against the model.
    pub(super) async fn check_tasks(&self, tasks: impl IntoIterator<Item = &Task>) -> Result<()> {
        eprintln!("Trying each task's hidden tests, before any model call.");
        for task in tasks {
            let checked = tokio::select! {
                checked = self.check(task) => checked,
                why = self.halted() => Err(anyhow!(why)),
            };
            checked.with_context(|| format!("the task {} cannot be used", task.name))?;
        }
        Ok(())
    }

    async fn check(&self, task: &Task) -> Result<()> {
        let stage = self.stage(task).await?;
        let (project, start) = (&stage.project, &stage.start);
        ensure!(
            !passed(&run(project, task, start).await?),
            "its hidden tests pass before any work; make them test what the goal asks"
        );
        if let Some(solved) = task.solved(&project.store().await?, start).await? {
            let observed = run(project, task, &solved).await?;
            ensure!(
                passed(&observed),
                "its hidden tests fail on its own solution: {}",
                observed.explanation()
            );
        }
        Ok(())
    }
}

pub(super) fn passed(observed: &Observed) -> bool {
    observed.result.outcome() == Outcome::Passed
}

/// The hidden tests on a commit. That they cannot start is an error, and no failure.
pub(super) async fn run(project: &Project, task: &Task, commit: &str) -> Result<Observed> {
    let workspace = Workspace::open(project, &project.config(), "hidden").await?;
    let commit = task.with_hidden_tests(&workspace.store, commit).await?;
    let observed = workspace.try_command(&commit, &task.hidden_command).await?;
    // Work that makes the tests hang has failed them.
    let ended = observed.result.exit_code.is_some();
    match checks::cannot_start(&observed) {
        Some(why) if ended || observed.result.outcome() == Outcome::CouldNotRun => bail!(why),
        _ => Ok(observed),
    }
}
