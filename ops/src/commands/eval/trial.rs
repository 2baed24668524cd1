//! One task through one real run, on a throwaway project.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, bail};
use client::Board;
use project::{CONFIG_FILE, Project, write_atomically};
use proto::{ListCardsRequest, Phase, Run, Trouble};
use suite::{Ending, Task, Trial};
use toml::{Table, Value, toml};

use super::{Eval, hidden};
use crate::{
    cli::RunArgs,
    commands::run::{self, Rail},
};

/// The tables that say how a model works. The rest are about the owner's own project.
const TAKEN_OVER: [&str; 6] = ["model", "builder", "critic", "budget", "sandbox", "web"];

const OUT_OF_TIME: &str = "its time limit was reached";
const DETAIL_CHARS_MAX: usize = 300;

/// A task's repository, with the owner's settings. Dropping it removes all of it.
pub(super) struct Stage {
    pub(super) project: Project,
    pub(super) start: String,
    folder: PathBuf,
}

impl Drop for Stage {
    fn drop(&mut self) {
        if let Err(error) = repo::remove_tree(&self.folder) {
            warn!("{error:#}");
        }
    }
}

impl Eval<'_> {
    /// The throwaway project's `pushloop.toml`.
    pub(super) fn settings(&self) -> Result<String> {
        let mut settings: Table = self.owners.config_text()?.parse()?;
        settings.retain(|key, _| TAKEN_OVER.contains(&key));
        let anchored = |path: &PathBuf| Value::from(self.owners.anchored(path));
        if let Some(Value::Table(sandbox)) = settings.get_mut("sandbox") {
            sandbox.remove("env_passthrough");
            let read = self.config.sandbox.read.iter().map(anchored);
            sandbox.insert("read".to_owned(), Value::Array(read.collect()));
        }
        if let Some(Value::Table(builder)) = settings.get_mut("builder") {
            let files = self.config.builder.agent_files.iter();
            let files = files.map(|(place, path)| (place.display().to_string(), anchored(path)));
            builder.insert("agent_files".to_owned(), Value::Table(files.collect()));
        }
        let outage_limit = humantime::format_duration(self.config.run.outage_limit).to_string();
        settings.extend(toml! {
            run = { outage_limit = outage_limit }
            bus = { port = 0 }
            page = { port = 0 }
        });
        Ok(settings.to_string())
    }

    pub(super) async fn stage(&self, task: &Task) -> Result<Stage> {
        let folder = self.owners.state().path().join("eval/stage");
        let secret = self.suite.folder.as_deref().into_iter();
        let secret = Vec::from_iter(secret.chain(task.hidden_folder()));
        let mut stage = Stage {
            project: self.owners.throwaway(&folder, &secret).await?,
            start: String::new(),
            folder,
        };
        let (repo, store) = (stage.project.repo(), stage.project.store().await?);
        let empty = repo.head().await?;
        repo.copy_to(&store, &empty.commit).await?;
        stage.start = task.start(&store, &empty.commit).await?;
        let branch = empty.branch.unwrap_or_default();
        store.move_branch(&branch, None, &stage.start).await?;
        repo.copy_from(&store, &branch).await?;
        let settings = self.settings()?;
        write_atomically(&repo.root().join(CONFIG_FILE), settings.as_bytes())?;
        Ok(stage)
    }

    /// The keys of the models, the search engine and an outside agent, and no others.
    fn lend_keys(&self, project: &Project) -> Result<()> {
        let models = self.config.models().into_iter();
        let mut names = Vec::from_iter(models.filter_map(|model| model.api_key_secret));
        names.extend(self.config.builder.agent_secrets.iter().cloned());
        names.push(tools::SEARCH_KEY.to_owned());
        for (name, value) in self.owners.state().vault().all()? {
            if names.contains(&name) {
                project.state().vault().set(&name, &value)?;
            }
        }
        Ok(())
    }

    pub(super) async fn try_task(
        &self,
        task: &Task,
        repeat: u32,
        evidence_dir: PathBuf,
    ) -> Result<Trial> {
        let stage = self.stage(task).await?;
        let project = &stage.project;
        self.lend_keys(project)?;
        let started = Instant::now();
        let (run, work) = self.run(project, task).await?;
        let minutes = (started.elapsed().as_secs_f64() / 0.6).round() / 100.0;
        let is_done = run.phase() == Phase::Done;
        if !is_done {
            self.check_was_fair(&run).await?;
        }
        repo::remove_tree(&evidence_dir)?;
        fs::rename(project.evidence_dir(run.id()), &evidence_dir)?;
        let hidden_tests = match work {
            Some(commit) => Some(test(project, task, &commit, &evidence_dir).await?),
            None => None,
        };
        let outcome = Ending::of(is_done, matches!(hidden_tests, Some(Ok(()))));
        let hidden_tests_pass = hidden_tests.as_ref().map(Result::is_ok);
        let why = match outcome {
            Ending::Solved => None,
            Ending::Failed => Some(why_failed(&run)),
            Ending::FalselyDone => hidden_tests
                .and_then(Result::err)
                .map(|failure| ("hidden tests".to_owned(), failure)),
        };
        let (cause, detail) = why.unzip();
        let spent = || run.phases.iter().filter_map(|phase| phase.spent);
        Ok(Trial {
            task: task.name.clone(),
            repeat,
            tags: task.tags.clone(),
            outcome,
            cause,
            detail: detail.map(|detail| text::one_line(&detail, DETAIL_CHARS_MAX)),
            hidden_tests_pass,
            steps: spent().map(|spent| spent.steps).sum(),
            tokens: spent().map(|spent| spent.tokens).sum(),
            minutes,
            evidence_dir,
        })
    }

    /// The ended run, and the last code that it submitted.
    async fn run(&self, project: &Project, task: &Task) -> Result<(Run, Option<String>)> {
        let arguments = RunArgs {
            goal: Some(task.goal.clone()),
            from: Some(self.arguments.from),
            test_command: task.test_command.clone(),
            may_change_tests: task.may_change_tests.clone(),
            ..RunArgs::default()
        };
        let spec = run::write_spec(project, &project.check_config()?, &arguments).await?;
        let halted = async {
            tokio::select! {
                why = self.halted() => why,
                () = tokio::time::sleep(self.arguments.time_limit) => OUT_OF_TIME,
            }
        };
        let work = async |board: &Board| {
            let run = run::carry_out(project, board, spec, halted, Rail::alone()).await?;
            let request = ListCardsRequest {
                run_id: run.id().to_owned(),
                ..ListCardsRequest::default()
            };
            let mut cards = board.cards(request).await?.into_iter();
            let code = cards.find(|card| card.run_phase() == Some(Phase::Implement));
            let work = match run.phase() {
                Phase::Done => Some(run.commit.clone()),
                _ => code.and_then(|card| Some(card.submission?.commit)),
            };
            Ok((run, work))
        };
        run::with_roles(project, work).await
    }

    /// A run that was cut short, or had no server, says nothing about the model.
    async fn check_was_fair(&self, run: &Run) -> Result<()> {
        let trouble = run.setback.as_ref().map(|setback| setback.trouble());
        let cannot_start = run.trial.iter().any(|it| !it.cannot_start.is_empty());
        let was_halted = self.interrupted.is_cancelled() || self.owners.is_stopped();
        if was_halted || cannot_start || trouble == Some(Trouble::Outage) {
            bail!("{}", run.reason);
        }
        self.models().await.map(drop)
    }
}

/// The inner error is how the hidden tests failed.
async fn test(
    project: &Project,
    task: &Task,
    commit: &str,
    evidence_dir: &Path,
) -> Result<Result<(), String>> {
    let observed = hidden::run(project, task, commit).await?;
    fs::write(evidence_dir.join("hidden-tests.txt"), &observed.output)?;
    Ok(match hidden::passed(&observed) {
        true => Ok(()),
        false => Err(observed.explanation()),
    })
}

fn why_failed(run: &Run) -> (String, String) {
    let cause = match &run.setback {
        _ if run.reason == OUT_OF_TIME => "time limit".to_owned(),
        Some(setback) => evidence::trouble_name(setback.trouble()),
        None => run.phase().to_string(),
    };
    (cause, format!("in {}: {}", run.ended_in(), run.reason))
}
