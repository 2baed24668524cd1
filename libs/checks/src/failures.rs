//! Which tests a runner's output names as failing, and how that has changed.

use std::collections::BTreeSet;

use crate::excerpt::excerpt;
use crate::text::{pattern, some_of, without_colours};

const EXCERPT_BYTES: usize = 900;

/// One run of a suite. It is for a builder's information, and proves nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct SuiteRun {
    passed: bool,
    failing: BTreeSet<String>,
    excerpt: String,
}

impl SuiteRun {
    /// Reads unittest, pytest, Cargo, TAP, Node, Jest, Vitest and Go.
    pub fn read(passed: bool, output: &str) -> SuiteRun {
        let failure = pattern!(
            r"(?xm) ^(?:FAIL|ERROR):\ (\S+)
            | ^(?:FAILED|ERROR)\ ([^\s(]\S*)
            | ^test\ (.+)\ \.\.\.\ FAILED
            | ^\ *not\ ok\ \d+\ (?:-\ )?(.+)
            | ^\ *✖\ (.+)\ \([\d.]+m?s\)
            | ^\ *●\ (.+)
            | ^\ *FAIL\ +(\S+\ >\ .+)
            | ^\ *---\ FAIL:\ (\S+)"
        );
        let output = without_colours(if passed { "" } else { output });
        let names = failure.captures_iter(&output).map(|found| {
            let (_, [name]) = found.extract();
            name.trim().to_owned()
        });
        SuiteRun {
            passed,
            failing: names.collect(),
            excerpt: excerpt(&output, EXCERPT_BYTES),
        }
    }

    /// What a model should be told of this run, given the one before if that is known.
    pub fn news(&self, before: Option<&SuiteRun>) -> String {
        let none = BTreeSet::new();
        let failed_before = before.map_or(&none, |before| &before.failing);
        let broken = &self.failing - failed_before;
        // Tests also leave the list when the suite stops loading.
        let all_ran = self.passed || (broken.is_empty() && !self.failing.is_empty());
        let mended = match all_ran {
            true => failed_before - &self.failing,
            false => none.clone(),
        };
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
    fn each_runner_names_its_failures() {
        for output in [
            "FAIL: adds (test_a.A.adds)\nFAILED (failures=1)",
            "FAILED adds - assert 1 == 2",
            "test other ... ok\ntest adds ... FAILED\ntest result: FAILED.",
            "ok 1 - other\n    not ok 2 - adds",
            "✖ adds (1.2ms)\n✖ failing tests:",
            "  ● adds",
            "--- FAIL: adds (0.00s)\nFAIL\tcalc\t0.1s",
        ] {
            let failing = SuiteRun::read(false, output).failing;
            assert_eq!(Vec::from_iter(failing), ["adds"], "{output}");
        }
    }

    #[test]
    fn a_test_is_not_called_mended_because_nothing_ran() {
        let before = SuiteRun::read(false, "FAIL: a\nFAIL: b");
        let news = |passed, output| SuiteRun::read(passed, output).news(Some(&before));
        assert_eq!(news(true, ""), "All tests pass. Now passing: a, b.");
        assert!(news(false, "FAIL: b").contains("Now passing: a. Still failing: b."));
        assert_eq!(
            news(false, "error: no `x`"),
            "The tests fail.\nerror: no `x`"
        );
    }
}
