//! Node's own runner and tape, which write TAP.

use regex::regex;

use crate::results::habits::Habits;
use crate::results::tally::Tally;
use crate::results::tap::read;

pub(super) const NODE: Habits = Habits {
    programs: "node",
    commands: r"\bnode\b.*\ --test\b",
    settings: r"",
    names: "node",
    ask: r#"
        begin
        if ! has '--test-reporter*' "$@"; then
            set -- --test-reporter=tap "$@"
        fi
        has '--test-reporter-destination*' "$@" || set -- --test-reporter-destination=stdout "$@"
        exec "$real" --test-reporter=tap --test-reporter-destination="$report" "$@""#,
    read,
    count,
};

pub(super) const TAPE: Habits = Habits {
    programs: "node",
    commands: r"",
    settings: r"",
    names: "tape",
    ask: r#"
        begin
        recorded "$@""#,
    read,
    // Its summary reads as Node's, and is counted there.
    count: |_| None,
};

fn count(output: &str) -> Option<Tally> {
    let summary = regex!(r"^[#ℹ] (pass|fail|cancelled|skipped|todo) +(\d+)$");
    let mut tally: Option<Tally> = None;
    for found in output.lines().filter_map(|line| summary.captures(line)) {
        tally.get_or_insert_default().add(&found[1], &found[2]);
    }
    tally
}
