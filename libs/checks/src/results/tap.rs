//! TAP, as Node, tape, Mocha and others write it.

use regex::regex;

use super::model::{Results, State, Test};
use crate::text::indent;

pub(super) fn read(text: &str, results: &mut Results) {
    results.is_unfinished |= !regex!(r"(?m)^1\.\.\d+").is_match(text);
    let is_tape = regex!(r"(?m)^# tests \d+\n# pass  \d").is_match(text)
        || regex!(r"\ATAP version 13\n# ").is_match(text) && !text.contains("# Subtest: ");
    match is_tape {
        true => by_comment(text, results),
        false => by_line(text, results),
    }
}

/// A line's title and state, if it is a result.
fn result(line: &str) -> Option<(String, State)> {
    let result =
        regex!(r"^\s*(not )?ok(?: \d+)?(?:$| (?:- )?(.*?)(?:(?:^| )# (?i:(skip|todo)|time=).*)?$)");
    let found = result.captures(line)?;
    let state = match (found.get(1), found.get(3)) {
        (_, Some(_)) => State::Skipped,
        (Some(_), None) => State::Failed,
        (None, None) => State::Passed,
    };
    let title = found.get(2).map_or("", |it| it.as_str());
    Some((title.replace('\\', ""), state))
}

/// The lines, without the blocks of details that follow a result.
fn plain_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut block: Option<&str> = None;
    text.lines().filter(move |line| {
        match (block, line.trim()) {
            (None, "---") if line.starts_with(' ') => block = Some(indent(line)),
            (None, _) => return true,
            (Some(margin), "...") if margin == indent(line) => block = None,
            (Some(margin), "type: 'suite'") => return margin == indent(line),
            (Some(_), _) if line.starts_with("ok ") || line.starts_with("not ok ") => {
                block = None;
                return true;
            }
            (Some(_), _) => {}
        }
        false
    })
}

pub(super) fn by_line(text: &str, results: &mut Results) {
    let mut around: Vec<String> = Vec::new();
    let mut lines = plain_lines(text).peekable();
    while let Some(line) = lines.next() {
        let depth = indent(line).len() / 4;
        if let Some(title) = line.trim_start().strip_prefix("# Subtest: ") {
            around.truncate(depth);
            around.push(title.replace('\\', ""));
        }
        let is_result = depth == 0 && !line.starts_with(' ') || !around.is_empty();
        let Some((title, state)) = result(line).filter(|_| is_result) else {
            continue;
        };
        around.truncate(depth);
        // A suite is no test, though it can fail by itself, in a hook.
        if lines.next_if(|it| it.trim() == "type: 'suite'").is_some() {
            if state == State::Failed && !results.has(State::Failed) {
                results.add(Test::new(title, "", State::Unloaded));
            }
            continue;
        }
        // Node reports a file that declared no test as one test.
        let is_file = depth == 0 && regex!(r"^\S+\.[cm]?[jt]s$").is_match(&title);
        let id = Vec::from_iter(around.iter().chain([&title]).map(String::as_str)).join(" > ");
        results.add(match (is_file, state) {
            (true, State::Failed) => Test::new(id, "", State::Unloaded),
            _ => Test {
                file: is_file.then(|| title.clone()),
                ..Test::new(id, &title, state)
            },
        });
    }
}

/// tape names a test in a comment, and each result under it is one assertion.
fn by_comment(text: &str, results: &mut Results) {
    let mut tests: Vec<Test> = Vec::new();
    for line in plain_lines(text).take_while(|it| !it.starts_with("1..")) {
        if let Some(title) = line.strip_prefix("# ") {
            let (title, state) = match title.strip_prefix("SKIP ") {
                Some(title) => (title, State::Skipped),
                None => (title, State::Passed),
            };
            tests.push(Test::new(title.to_owned(), title, state));
        } else if let (Some((_, State::Failed)), Some(test)) = (result(line), tests.last_mut()) {
            test.state = State::Failed;
        }
    }
    // tape ends at the first exception, in the test that threw it.
    if let Some(last) = tests.last_mut().filter(|_| !text.contains("\n1..")) {
        last.state = State::Failed;
    }
    tests.into_iter().for_each(|test| results.add(test));
}
