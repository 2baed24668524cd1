//! Runs a task's hidden tests, in the sandbox and never while a role is at work.

use anyhow::{Context, Result, anyhow, ensure};
use checks::Observed;
use project::Project;
use proto::Outcome;
use suite::Task;
use workspace::Workspace;

use super::setup::Eval;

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
        let (stage, start) = &self.stage(task).await?;
        let project = &stage.project;
        let at_start = run(project, task, start).await?;
        ensure!(
            !passed(&at_start),
            "its hidden tests pass before any work; make them test what the goal asks"
        );
        let Some(solved) = task.solved(&project.store().await?, start).await? else {
            // The shell's codes for a program that it cannot find or start.
            let is_missing = matches!(at_start.result.exit_code, Some(126 | 127));
            ensure!(
                !is_missing,
                "`hidden_command` cannot start: {}",
                at_start.explanation()
            );
            return Ok(());
        };
        let observed = run(project, task, &solved).await?;
        ensure!(
            passed(&observed),
            "its hidden tests fail on its own solution: {}",
            observed.explanation()
        );
        Ok(())
    }
}

pub(super) fn passed(observed: &Observed) -> bool {
    observed.result.outcome() == Outcome::Passed
}

/// The hidden tests on a commit. A fault of the sandbox or of setup is an error, and no failure.
pub(super) async fn run(project: &Project, task: &Task, commit: &str) -> Result<Observed> {
    let workspace = Workspace::open(project, &project.config(), "hidden").await?;
    let commit = task.with_hidden_tests(&workspace.store, commit).await?;
    let observed = workspace.try_command(&commit, &task.hidden_command).await?;
    ensure!(
        observed.result.outcome() != Outcome::CouldNotRun,
        "its hidden tests could not be run: {}",
        observed.explanation()
    );
    Ok(observed)
}
