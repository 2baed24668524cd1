//! The runs of a suite so far, kept so that an interrupted suite goes on where it was.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use project::write_atomically;
use suite::{Task, Trial};

use super::setup::Eval;

const UNFINISHED: &str = "unfinished.json";
const FINISHED: &str = "results.json";

pub(super) struct Ledger {
    folder: PathBuf,
    pub(super) trials: Vec<Trial>,
}

impl Ledger {
    /// Runs are added only to those of the same tasks, models and settings.
    pub(super) fn open(eval: &Eval, models: &[String]) -> Result<Ledger> {
        let given = &eval.arguments;
        let (repeat, from, time_limit) = (given.repeat, given.from, given.time_limit);
        let tasks = eval.suite.tasks.iter();
        let tasks = Vec::from_iter(tasks.map(|task| (&task.name, &task.source)));
        let version = env!("CARGO_PKG_VERSION");
        let settings = (eval.settings()?, models, repeat, from, time_limit, version);
        let key = proto::blob_hash(format!("{tasks:?} {settings:?}").as_bytes());
        let root = eval.owners.state().path().join("eval");
        let numbered = |number: u32| root.join(format!("{}-{number}", &key[..8]));
        let earlier = (1..).take_while(|it| numbered(*it).exists()).count() as u32;
        let path = numbered(earlier).join(UNFINISHED);
        if !given.fresh && path.exists() {
            let trials = serde_json::from_slice(&fs::read(&path)?)
                .with_context(|| format!("{} is damaged; add --fresh", path.display()))?;
            let folder = numbered(earlier);
            return Ok(Ledger { folder, trials });
        }
        let (folder, trials) = (numbered(earlier + 1), Vec::new());
        fs::create_dir_all(&folder)?;
        Ok(Ledger { folder, trials })
    }

    pub(super) fn has(&self, task: &Task, repeat: u32) -> bool {
        let is_it = |trial: &Trial| trial.task == task.name && trial.repeat == repeat;
        self.trials.iter().any(is_it)
    }

    pub(super) fn evidence_dir(&self, task: &Task, repeat: u32) -> PathBuf {
        self.folder.join(format!("{}-{repeat}", task.name))
    }

    pub(super) fn add(&mut self, trial: Trial) -> Result<()> {
        self.trials.push(trial);
        let json = serde_json::to_vec(&self.trials)?;
        write_atomically(&self.folder.join(UNFINISHED), &json)
    }

    pub(super) fn close(self) -> Result<Vec<Trial>> {
        fs::rename(self.folder.join(UNFINISHED), self.folder.join(FINISHED))?;
        Ok(self.trials)
    }
}
