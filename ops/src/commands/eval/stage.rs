//! The throwaway project on which a task is tried.

use std::path::PathBuf;

use anyhow::Result;
use project::{CONFIG_FILE, Project, write_atomically};
use suite::Task;
use toml::{Table, Value, toml};

use super::setup::Eval;

/// The tables that say how a model works. The rest are about the owner's own project.
const TAKEN_OVER: [&str; 6] = ["model", "builder", "critic", "budget", "sandbox", "web"];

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
}
