//! A runner's summary line, which is all there is when the shim did not see it start.

use regex::{Regex, regex};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
    /// Test files that did not load.
    pub errors: u64,
    /// Rust test programs that started and never reported.
    pub unfinished: u64,
    /// Cargo and Go sum up as they go, so output that was cut in the middle has lost counts.
    pub is_partial: bool,
}

impl Tally {
    /// Adds up the lines that `summary` matches, which have counts such as `3 passed`.
    pub(super) fn of_lines(output: &str, summary: &Regex) -> Option<Self> {
        let mut tally: Option<Self> = None;
        for line in output.lines().filter(|line| summary.is_match(line)) {
            let tally = tally.get_or_insert_default();
            for count in regex!(r"(\d+) ([a-z]+)").captures_iter(line) {
                tally.add(&count[2], &count[1]);
            }
        }
        tally
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            passed: self.passed + other.passed,
            failed: self.failed + other.failed,
            skipped: self.skipped + other.skipped,
            errors: self.errors + other.errors,
            unfinished: self.unfinished + other.unfinished,
            is_partial: self.is_partial || other.is_partial,
        }
    }

    pub(super) fn add(&mut self, word: &str, count: &str) {
        let total = match word {
            "pass" | "passed" | "passing" | "xpassed" => &mut self.passed,
            "fail" | "failed" | "failing" | "cancelled" => &mut self.failed,
            "skipped" | "ignored" | "pending" | "todo" | "xfailed" => &mut self.skipped,
            "error" | "errors" => &mut self.errors,
            _ => return,
        };
        *total += number(count);
    }

    pub(crate) fn ran(self) -> u64 {
        self.passed + self.failed
    }
}

pub(super) fn number(digits: &str) -> u64 {
    digits.parse::<u32>().unwrap_or_default().into()
}

/// Whether the sandbox left out the middle of this output.
pub(super) fn was_cut(output: &str) -> bool {
    regex!(r"(?m)^\[\d+ bytes omitted\]$").is_match(output)
}

/// How a passing run of the base's tests falls short of the base's own run, if it does.
pub(crate) fn shortfall(base: Tally, now: Option<Tally>) -> Option<String> {
    let ran = base.ran();
    let Some(now) = now else {
        let problem = "the runner reports its count on the base and now reports none";
        return (ran + base.errors > 0).then(|| problem.to_owned());
    };
    if base.is_partial || now.is_partial {
        return None;
    }
    if now.unfinished > base.unfinished {
        return Some("a test program ended before it reported its results".to_owned());
    }
    // One test can count as several failures, so only a skip proves that a red one is missing.
    let least = base.passed + base.failed.min(1);
    let is_short = now.ran() < least || (now.ran() < ran && now.skipped > base.skipped);
    let now = now.ran();
    is_short.then(|| format!("the runner counts {ran} on the base and now only {now}"))
}
