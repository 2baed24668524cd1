//! A runner's summary line, which is all there is when the shim did not see it start.

use crate::text::{pattern, without_colours};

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
    /// Adds up the summaries of pytest, unittest, Cargo, nextest, Node, tape, Jest, Vitest, Mocha
    /// and Go, which counts packages. `None` if there is no summary.
    pub(crate) fn read(output: &str) -> Option<Self> {
        let output = without_colours(output);
        let summary = pattern!(
            r"(?x) ^[=\s]* (\d+\ (\w+ed|errors?|warnings?)|no\ tests\ ran) (,\ \d+\ [\w\ ]+)* \ in\ [\d.]+\ ?s
            | ^test\ result:\ | ^\s*Summary\ \[ | ^\s*Tests:?\ +\d | ^No\ test(s|\ files)\ found
            | ^\s*\d+\ (passing\ \(|failing$|pending$)"
        );
        let count = pattern!(r"(\d+) ([a-z]+)");
        let node = pattern!(r"^[#ℹ] (pass|fail|cancelled|skipped|todo) +(\d+)$");
        let mut tally = None;
        let mut started = 0;
        for line in output.lines() {
            if summary.is_match(line) {
                let tally: &mut Self = tally.get_or_insert_default();
                count
                    .captures_iter(line)
                    .for_each(|it| tally.add(&it[2], &it[1]));
            } else if let Some(found) = node.captures(line) {
                tally.get_or_insert_default().add(&found[1], &found[2]);
            } else if pattern!(r"^ok +\t\S+\t[^\[]*$").is_match(line) {
                tally.get_or_insert_default().passed += 1;
            } else if pattern!(r"^FAIL\t\S+\t[\d.]+s").is_match(line) {
                tally.get_or_insert_default().failed += 1;
            } else if pattern!(r"^running \d+ tests?$").is_match(line) {
                tally.get_or_insert_default();
                started += 1;
            }
        }
        let unittest = pattern!(r"(?m)^Ran (\d+) tests? in .*\n\s*(?:OK|FAILED|NO TESTS RAN)(.*)");
        for found in unittest.captures_iter(&output) {
            tally
                .get_or_insert_default()
                .add_unittest(&found[1], &found[2]);
        }
        let mut tally = tally?;
        // unittest reports a module that it cannot import as a test that failed.
        let unloaded = pattern!(r"(?m)^ERROR: .*loader\._FailedTest").find_iter(&output);
        let unloaded = tally.failed.min(unloaded.count() as u64);
        tally.failed -= unloaded;
        tally.errors += unloaded;
        let reported = output.matches("test result: ").count() as u64;
        tally.unfinished = u64::saturating_sub(started, reported);
        let was_cut = pattern!(r"(?m)^\[\d+ bytes omitted\]$").is_match(&output);
        tally.is_partial = was_cut && (started > 0 || output.contains("ok  \t"));
        Some(tally)
    }

    fn add(&mut self, word: &str, count: &str) {
        let total = match word {
            "pass" | "passed" | "passing" | "xpassed" => &mut self.passed,
            "fail" | "failed" | "failing" | "cancelled" => &mut self.failed,
            "skipped" | "ignored" | "pending" | "todo" | "xfailed" => &mut self.skipped,
            "error" | "errors" => &mut self.errors,
            _ => return,
        };
        *total += number(count);
    }

    fn add_unittest(&mut self, ran: &str, details: &str) {
        let mut rest = number(ran);
        for detail in pattern!(r"([a-z][a-z ]*)=(\d+)").captures_iter(details) {
            // Subtests can fail more often than there are tests.
            let count = number(&detail[2]).min(rest);
            rest -= count;
            match &detail[1] {
                "skipped" | "expected failures" => self.skipped += count,
                _ => self.failed += count,
            }
        }
        self.passed += rest;
    }

    pub(crate) fn ran(self) -> u64 {
        self.passed + self.failed
    }
}

fn number(digits: &str) -> u64 {
    digits.parse::<u32>().unwrap_or_default().into()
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
    is_short.then(|| {
        format!(
            "the runner counts {ran} on the base and now only {}",
            now.ran()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_is_counted() {
        for output in [
            "=== 1 failed, 2 passed, 3 skipped, 1 warning in 0.02s ===",
            "\x1b[31m1 failed\x1b[0m, 2 passed, 3 xfailed in 61.00s (0:01:01)",
            "Ran 6 tests in 0.001s\n\nFAILED (failures=1, skipped=3)",
            "test result: ok. 2 passed; 0 failed; 3 ignored\ntest result: FAILED. 0 passed; 1 failed",
            "# tests 6\n# pass 2\n# fail 1\n# skipped 3",
            "ℹ pass 2\nℹ fail 1\nℹ todo 3",
            "Test Suites: 1 failed, 1 total\nTests:       1 failed, 3 skipped, 2 passed, 6 total",
            " Test Files  1 failed (1)\n      Tests  1 failed | 2 passed | 3 skipped (6)",
            "  2 passing (4ms)\n  3 pending\n  1 failing",
        ] {
            let tally = Tally::read(output).unwrap();
            assert_eq!(
                (tally.passed, tally.failed, tally.skipped),
                (2, 1, 3),
                "{output}"
            );
        }
        let go = "ok  \ta\t0.1s\nok  \tb\t0.1s [no tests to run]\nFAIL\tc\t0.1s\n";
        assert_eq!(
            Tally::read(go).map(|it| (it.passed, it.failed)),
            Some((1, 1))
        );
        assert_eq!(Tally::read("no tests ran in 0.00s"), Some(Tally::default()));
        assert_eq!(Tally::read("3 files in 2s"), None);
    }
}
