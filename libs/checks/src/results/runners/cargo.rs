//! What `cargo test` and nextest print.

use std::collections::BTreeMap;

use regex::regex;

use crate::results::habits::Habits;
use crate::results::model::{Results, State, Test};
use crate::results::tally::{Tally, was_cut};

pub(super) const CARGO: Habits = Habits {
    programs: "cargo",
    commands: r"\bcargo\ +(run\ +)?test\b",
    settings: r"",
    names: "cargo-test | cargo-t",
    ask: r#"
        begin
        has --no-fail-fast "$@" && wanted='' || wanted=--no-fail-fast
        for argument; do
            shift
            case $argument in
                -q | --quiet) ;;
                test | t) set -- "$@" "$argument" ${wanted:+"$wanted"} && wanted='' ;;
                *) set -- "$@" "$argument" ;;
            esac
        done
        recorded "$@""#,
    read,
    count,
};

pub(super) const NEXTEST: Habits = Habits {
    programs: "cargo",
    commands: r"\bnextest\b",
    settings: r"nextest\.toml",
    names: "cargo-nextest",
    ask: r#"
        has run "$@" || exec "$real" "$@"
        begin
        export NEXTEST_STATUS_LEVEL=skip
        has '--*fail*' "$@" && wanted='' || wanted=--no-fail-fast
        for argument; do
            shift
            set -- "$@" "$argument"
            [ "$argument" != run ] || { set -- "$@" ${wanted:+"$wanted"} && wanted=''; }
        done
        recorded "$@""#,
    read: read_nextest,
    count: |output| Tally::of_lines(output, regex!(r"^\s*Summary \[")),
};

fn read(text: &str, results: &mut Results) {
    let header = regex!(r"(?m)^ +(?:Running (?:unittests )?(\S+)|Doc-tests ).*$");
    let headers = Vec::from_iter(header.captures_iter(text));
    for (at, found) in headers.iter().enumerate() {
        let next = headers.get(at + 1).map(|it| it.get_match().start());
        let said = &text[found.get_match().end()..next.unwrap_or(text.len())];
        let target = found.get(1).map(|it| it.as_str());
        program(target.filter(|it| it.starts_with("tests/")), said, results);
    }
}

/// One test program. With `--nocapture`, only the list at the end says which tests failed.
fn program(target: Option<&str>, said: &str, results: &mut Results) {
    let is_finished = said.contains("test result: ");
    results.is_unfinished |= regex!(r"(?m)^running \d+ tests?$").is_match(said) && !is_finished;
    let details = regex!(r"(?m)^(failures|successes):$").find(said);
    let progress = &said[..details.map_or(said.len(), |it| it.start())];
    let failures = said.rsplit_once("\nfailures:\n").map_or("", |it| it.1);
    let line = regex!(r"(?m)test (\S+|\S+ - .*\(line \d+\))(?: - [a-z ]+)? \.\.\. ");
    let lines = Vec::from_iter(line.captures_iter(progress));
    for (at, found) in lines.iter().enumerate() {
        let next = lines.get(at + 1).map(|it| it.get_match().start());
        let title = &found[1];
        let outcome = &progress[found.get_match().end()..next.unwrap_or(progress.len())];
        let state = match outcome {
            _ if regex!(r"(?m)^ignored(,|$)").is_match(outcome) => State::Skipped,
            _ if failures.lines().any(|it| it.trim() == title) => State::Failed,
            _ if is_finished || outcome.starts_with("ok\n") => State::Passed,
            _ => State::Failed,
        };
        // A doc test's line number changes with any edit above it.
        let title = regex!(r" ?\(line \d+\)$").replace(title, "");
        let id = target.map_or(title.to_string(), |target| format!("{target}: {title}"));
        results.add(match title.split_once(" -") {
            Some((file, item)) => Test {
                file: Some(file.to_owned()),
                ..Test::new(id, &Test::name_of_example(last_name(item.trim())), state)
            },
            None => Test::new(id, last_name(&title), state),
        });
    }
}

/// A test that is retried, or repeated in the summary, counts as its last line says.
fn read_nextest(text: &str, results: &mut Results) {
    let has_begun = regex!(r"(?m)^ +Starting \d+ test").is_match(text);
    results.is_unfinished |= has_begun && !regex!(r"(?m)^ +Summary \[").is_match(text);
    let line = regex!(
        r"(?m)^ *(?:TRY \d+ )?([A-Z][A-Z +-]*?)(?: \d+/\d+)? \[[^\]]*\] +(?:\([^)]*\) +)?(\S+) +(\S+)$"
    );
    let mut tests = BTreeMap::new();
    for found in line.captures_iter(text) {
        let state = match &found[1] {
            "PASS" | "LEAK" | "FLAKY" => State::Passed,
            "SKIP" => State::Skipped,
            "SLOW" | "START" | "RETRY" | "TERMINATING" => continue,
            _ => State::Failed,
        };
        let id = format!("{} {}", &found[2], &found[3]);
        tests.insert(id.clone(), Test::new(id, last_name(&found[3]), state));
    }
    tests.into_values().for_each(|test| results.add(test));
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

fn count(output: &str) -> Option<Tally> {
    let start = regex!(r"^running \d+ tests?$");
    let started = output.lines().filter(|line| start.is_match(line)).count();
    let reported = output.matches("test result: ").count();
    let tally = Tally::of_lines(output, regex!(r"^test result: |^running \d+ tests?$"))?;
    Some(Tally {
        unfinished: started.saturating_sub(reported) as u64,
        is_partial: started > 0 && was_cut(output),
        ..tally
    })
}
