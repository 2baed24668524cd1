//! What `go test -v` prints, plain or inside `-json`.

use std::collections::BTreeMap;

use regex::regex;
use serde_json::Value;

use crate::results::habits::Habits;
use crate::results::model::{Results, State, Test};
use crate::results::tally::{Tally, was_cut};

pub(super) const GO: Habits = Habits {
    programs: "go",
    commands: r"\bgo\ +(run\ +)?test\b",
    settings: r"",
    names: "go-test",
    ask: r#"
        if [ "$1" != test ] || has -c "$@"; then exec "$real" "$@"; fi
        begin
        shift
        recorded test -v "$@""#,
    read,
    count,
};

fn read(text: &str, results: &mut Results) {
    // Packages that run side by side mix their events.
    let mut streams: BTreeMap<String, String> = BTreeMap::new();
    for line in text.lines() {
        let event: Value = serde_json::from_str(line).unwrap_or_default();
        match (event["Package"].as_str(), event["Output"].as_str()) {
            (Some(package), Some(output)) => *streams.entry(package.into()).or_default() += output,
            _ => *streams.entry(String::new()).or_default() += &format!("{line}\n"),
        }
    }
    streams.values().for_each(|it| read_plain(it, results));
}

fn read_plain(text: &str, results: &mut Results) {
    let mut tests: BTreeMap<&str, State> = BTreeMap::new();
    let test = regex!(r"(=== RUN|--- PASS:|--- FAIL:|--- SKIP:) +(\S+)");
    let package = regex!(r"^(ok|FAIL) *\t(\S+)");
    let mut has_panicked = false;
    for line in text.lines() {
        has_panicked |= line.starts_with("panic: ");
        if let Some(found) = test.captures(line) {
            let (_, [event, title]) = found.extract();
            // A test that begins and never ends has crashed its program.
            let state = match event {
                "--- PASS:" => State::Passed,
                "--- SKIP:" => State::Skipped,
                _ => State::Failed,
            };
            tests.insert(title, state);
        } else if let Some(found) = package.captures(line) {
            let (_, [ending, package]) = found.extract();
            let short = package.rsplit('/').next().unwrap_or(package);
            // A package that is `ok` has only printed such lines.
            tests.retain(|_, state| ending == "FAIL" || *state != State::Failed);
            results.is_unfinished |= std::mem::take(&mut has_panicked) && ending == "FAIL";
            if ending == "FAIL" && !tests.values().any(|it| *it == State::Failed) {
                results.add(Test::new(package.to_owned(), "", State::Unloaded));
            }
            for (title, state) in std::mem::take(&mut tests) {
                let name = title.split('/').next().unwrap_or(title);
                results.add(Test::new(format!("{short}.{title}"), name, state));
            }
        }
    }
    results.is_unfinished |= !tests.is_empty();
}

/// Go counts packages.
fn count(output: &str) -> Option<Tally> {
    let lines = |it: &regex::Regex| output.lines().filter(|line| it.is_match(line)).count() as u64;
    let tally = Tally {
        passed: lines(regex!(r"^ok +\t\S+\t[^\[]*$")),
        failed: lines(regex!(r"^FAIL\t\S+\t[\d.]+s")),
        is_partial: output.contains("ok  \t") && was_cut(output),
        ..Tally::default()
    };
    (tally.ran() > 0).then_some(tally)
}
