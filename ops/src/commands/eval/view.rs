//! What `pushloop eval` prints.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use suite::{Score, Tally, Task, Trial};

use crate::output;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    pub(super) suite: &'a str,
    pub(super) models: Vec<String>,
    pub(super) from: String,
    pub(super) time_limit_s: u64,
    #[serde(flatten)]
    pub(super) score: Score,
}

pub(super) fn checked(tasks: &[Task], json: bool) -> Result<()> {
    if json {
        let row = |task: &Task| serde_json::json!({"task": task.name, "goal": task.goal, "tags": task.tags});
        return output::json(&Vec::from_iter(tasks.iter().map(row)));
    }
    tasks.iter().for_each(|task| say!("{}", starting(task)));
    say!("\nEach task's hidden tests fail at the start, and pass on its solution if it has one.");
    Ok(())
}

pub(super) fn starting(task: &Task) -> String {
    text::printable(&format!(
        "{:<14} {}",
        task.name,
        text::one_line(&task.goal, 70)
    ))
}

pub(super) fn line(trial: &Trial) -> String {
    let Trial {
        task,
        outcome,
        steps,
        tokens,
        minutes,
        ..
    } = trial;
    let cause = trial.cause.as_deref().unwrap_or_default();
    let line = format!(
        "{task:<14} {outcome:<12} {steps:>3} steps {tokens:>8} tokens {minutes:>5.1} min  {cause}"
    );
    text::printable(line.trim_end())
}

fn row(formatter: &mut fmt::Formatter, name: &str, tally: &Tally) -> fmt::Result {
    let Tally {
        runs,
        solved,
        failed,
        falsely_done,
        steps,
        tokens,
        minutes,
    } = tally;
    write!(
        formatter,
        "\n{name:<14} {runs:>4} {solved:>7} {failed:>7} {falsely_done:>13} {steps:>6} {tokens:>9} {minutes:>8.1}"
    )
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (total, by_tag) = (&self.score.total, &self.score.by_tag);
        for trial in &self.score.results {
            writeln!(formatter, "{}", line(trial))?;
            let Some(detail) = &trial.detail else {
                continue;
            };
            writeln!(formatter, "    {detail}")?;
            if trial.hidden_tests_pass == Some(true) {
                writeln!(
                    formatter,
                    "    Its last submission passes the hidden tests."
                )?;
            }
            writeln!(formatter, "    {}", trial.evidence_dir.display())?;
        }
        let heads = "runs  solved  failed  falsely done  steps    tokens  minutes";
        write!(formatter, "\n{:<14} {heads}", "")?;
        for (tag, tally) in by_tag.iter().filter(|(_, it)| it.runs < total.runs) {
            row(formatter, tag, tally)?;
        }
        row(formatter, "all", total)?;
        write!(
            formatter,
            "\n\n{}: {} of {} solved, {} honestly failed, {} falsely done.",
            self.models.join(" and "),
            total.solved,
            total.runs,
            total.failed,
            total.falsely_done
        )
    }
}
