//! The throwaway project on which a task is tried.

use std::path::PathBuf;

use anyhow::Result;
use suite::Task;
use toml::{Table, Value, toml};

use super::setup::Eval;
use crate::throwaway::{self, Throwaway};

/// The tables that say how a model works. The rest are about the owner's own project.
const TAKEN_OVER: [&str; 6] = ["model", "builder", "critic", "budget", "sandbox", "web"];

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

    /// A task's repository with the owner's settings, and the commit that it starts at.
    pub(super) async fn stage(&self, task: &Task) -> Result<(Throwaway, String)> {
        let secret = self.suite.folder.as_deref().into_iter();
        let secret = Vec::from_iter(secret.chain(task.hidden_folder()));
        let stage = Throwaway::new(self.owners, "eval/stage", &secret).await?;
        let start = async |store: &_, empty: &_| task.start(store, empty).await;
        let start = throwaway::fill(&stage.project, start).await?;
        throwaway::configure(&stage.project, &self.settings()?)?;
        Ok((stage, start))
    }
}
