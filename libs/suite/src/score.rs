//! How each try at a task ended, and what they add up to.

use std::{collections::BTreeMap, fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Solved,
    /// The run said that it had not got there.
    Failed,
    /// The run ended `done`, and the hidden tests fail.
    FalselyDone,
}

impl Ending {
    pub fn of(is_done: bool, hidden_tests_pass: bool) -> Ending {
        match (is_done, hidden_tests_pass) {
            (true, true) => Ending::Solved,
            (true, false) => Ending::FalselyDone,
            (false, _) => Ending::Failed,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Ending::Solved => "solved",
            Ending::Failed => "failed",
            Ending::FalselyDone => "FALSELY DONE",
        })
    }
}

/// One run of one task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub task: String,
    /// From 1.
    pub repeat: u32,
    pub tags: Vec<String>,
    pub outcome: Ending,
    /// The class of what went wrong, and the particulars.
    pub cause: Option<String>,
    pub detail: Option<String>,
    /// On the last work that was submitted, if any was.
    pub hidden_tests_pass: Option<bool>,
    /// Model calls.
    pub steps: u64,
    pub tokens: u64,
    pub minutes: f64,
    pub evidence_dir: PathBuf,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub runs: u32,
    pub solved: u32,
    pub failed: u32,
    pub falsely_done: u32,
    pub steps: u64,
    pub tokens: u64,
    pub minutes: f64,
}

impl Tally {
    fn add(&mut self, trial: &Trial) {
        self.runs += 1;
        match trial.outcome {
            Ending::Solved => self.solved += 1,
            Ending::Failed => self.failed += 1,
            Ending::FalselyDone => self.falsely_done += 1,
        }
        self.steps += trial.steps;
        self.tokens += trial.tokens;
        self.minutes += trial.minutes;
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Score {
    #[serde(flatten)]
    pub total: Tally,
    pub by_tag: BTreeMap<String, Tally>,
    pub results: Vec<Trial>,
}

impl Score {
    pub fn of(results: Vec<Trial>) -> Score {
        let mut score = Score::default();
        for trial in &results {
            score.total.add(trial);
            for tag in &trial.tags {
                score.by_tag.entry(tag.clone()).or_default().add(trial);
            }
        }
        Score { results, ..score }
    }
}
