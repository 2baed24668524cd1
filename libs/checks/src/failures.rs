//! Which tests fail in a builder's worktree, and how that has changed.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use sandbox::Sandbox;

use crate::checkout::run_for_results;
use crate::excerpt::excerpt;
use crate::results::Linters;
use crate::text::some_of;

const EXCERPT_BYTES: usize = 900;

/// One run of a suite. It is for a builder's information, and proves nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SuiteRun {
    passed: bool,
    failing: BTreeSet<String>,
    passing: BTreeSet<String>,
    excerpt: String,
}

impl SuiteRun {
    /// An earlier run, to compare with.
    pub fn that_failed(failing: &[String]) -> SuiteRun {
        SuiteRun {
            failing: failing.iter().cloned().collect(),
            ..SuiteRun::default()
        }
    }

    /// Runs the command on the files in `root` as they are. `None` if it took more than `limit`.
    pub async fn observe(
        sandbox: &Sandbox,
        root: &Path,
        command: &str,
        limit: Duration,
    ) -> Result<Option<SuiteRun>> {
        let trial = run_for_results(sandbox, root, command, Linters::Run, limit).await?;
        let tests = trial.all();
        let passing = tests
            .map(|test| test.id.clone())
            .filter(|id| trial.passed(id));
        let contradiction = trial.contradiction();
        Ok((!trial.output.timed_out).then(|| SuiteRun {
            passed: trial.succeeded() && contradiction.is_none(),
            failing: trial.red(),
            passing: passing.collect(),
            excerpt: contradiction.unwrap_or_else(|| excerpt(&trial.output.text, EXCERPT_BYTES)),
        }))
    }

    /// What a model should be told of this run, given the one before if that is known.
    pub fn news(&self, before: Option<&SuiteRun>) -> String {
        let none = BTreeSet::new();
        let failed_before = before.map_or(&none, |before| &before.failing);
        let broken = &self.failing - failed_before;
        let mended = failed_before & &self.passing;
        let mut news = match self.passed {
            true => "All tests pass.".to_owned(),
            false => "The tests fail.".to_owned(),
        };
        for (label, names) in [
            ("Now passing", &mended),
            ("Now failing", &broken),
            ("Still failing", &(&self.failing & failed_before)),
        ] {
            if !names.is_empty() {
                news += &format!(" {label}: {}.", some_of(names));
            }
        }
        match self.passed {
            true => news,
            false => format!("{news}\n{}", self.excerpt),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_not_called_mended_because_it_did_not_run() {
        let before = SuiteRun::that_failed(&["a", "b", "c"].map(String::from));
        let now = SuiteRun {
            passing: ["a".to_owned()].into(),
            ..SuiteRun::that_failed(&["b", "d"].map(String::from))
        };
        assert_eq!(
            now.news(Some(&before)),
            "The tests fail. Now passing: a. Now failing: d. Still failing: b.\n"
        );
    }
}
