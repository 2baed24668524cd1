//! How a replay came out, as text and as JSON.

use std::{fmt, path::PathBuf};

use replay::{Difference, RecordedRun, Recording};
use serde::Serialize;

use super::stage::Played;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Likeness {
    Same,
    Differs,
    Paused,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    id: String,
    state: Likeness,
    /// How many of the run's steps were played.
    pub(super) steps: usize,
    /// Of the last work that was reviewed.
    tree: Option<String>,
    recorded_tree: Option<String>,
    pub(super) difference: Option<Difference>,
    other_output: Vec<Difference>,
    pub(super) worktree: Option<PathBuf>,
    /// What the run had, and the replay did not.
    hints: Vec<String>,
    #[serde(skip)]
    ending: String,
}

impl Outcome {
    pub(super) fn new(
        recording: &Recording,
        played: Played,
        until: Option<usize>,
        network: bool,
    ) -> Outcome {
        let (run, difference) = (&recording.run, played.comparison.divergence);
        let again = played.runs.last().filter(|again| again.id == run.id);
        // A run that was stopped during a review has one fewer than its replay.
        let pairs = recording.runs().zip(&played.runs);
        let reviews = pairs.flat_map(|(then, now)| now.reviews().take(then.reviews().count()));
        Outcome {
            id: run.id.clone(),
            state: match (&difference, until) {
                (Some(_), _) => Likeness::Differs,
                (None, Some(_)) => Likeness::Paused,
                (None, None) => Likeness::Same,
            },
            steps: again.map_or(0, |again| again.steps().count()),
            tree: reviews.last().map(|review| review.tree.clone()),
            recorded_tree: recording.tree().map(str::to_owned),
            hints: difference
                .iter()
                .flat_map(|_| hints(run, network))
                .collect(),
            difference,
            other_output: played.comparison.other_output,
            worktree: None,
            ending: text::one_line(&run.state, 20),
        }
    }

    fn headline(&self) -> String {
        let Outcome {
            id, steps, ending, ..
        } = self;
        match (&self.difference, &self.tree) {
            (Some(found), _) => format!(
                "Run {} differs at {}: {}.\n\n{}",
                found.run, found.place, found.how, found.diff
            ),
            (None, _) if self.worktree.is_some() => {
                format!("Run {id} is replayed up to step {steps}, and is the same so far.")
            }
            (None, Some(tree)) => format!(
                "Run {id} ({ending}) is replayed to step {steps}, and ends with the same tree: {tree}"
            ),
            (None, None) => format!(
                "Run {id} ({ending}) is replayed to step {steps}, with the same results. It had no work reviewed."
            ),
        }
    }
}

fn hints(run: &RecordedRun, network: bool) -> Vec<String> {
    let mut hints = Vec::new();
    if run.conditions.network && !network {
        hints.push("The run's commands had the network. If they need it, and you trust the evidence, add --network.".to_owned());
    }
    if !run.conditions.secrets.is_empty() {
        let names = text::one_line(&run.conditions.secrets.join(", "), 200);
        hints.push(format!(
            "The run's commands had secrets, which a replay never gets: {names}."
        ));
    }
    hints
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.headline().trim_end())?;
        if let Some(first) = self.other_output.first() {
            let (count, place) = (self.other_output.len(), &first.place);
            let shown = match first.diff.trim_end() {
                "" => &first.how,
                diff => diff,
            };
            write!(
                formatter,
                "\n\nSteps that ended alike and left or printed something else: {count}. The first is {place}:\n\n{shown}"
            )?;
        }
        for hint in &self.hints {
            write!(formatter, "\n\n{hint}")?;
        }
        if let Some(path) = &self.worktree {
            write!(
                formatter,
                "\n\nThe worktree stays until this run is replayed again: {}",
                path.display()
            )?;
        }
        Ok(())
    }
}
