//! Jest and Vitest, which write the same JSON.

use regex::regex;
use serde_json::Value;

use crate::results::habits::Habits;
use crate::results::model::{Results, State, Test};
use crate::results::tally::Tally;

pub(super) const JEST: Habits = Habits {
    programs: "node",
    commands: r"\bjest\b",
    settings: r"jest\.(conf|config|setup|workspace)\..*",
    names: "jest",
    ask: r#"
        ! has '--outputFile*' "$@" || exec "$real" "$@"
        begin
        adding "--json
--outputFile=$report" exec "$real" "$@""#,
    read,
    count: |output| Tally::of_lines(output, regex!(r"^\s*Tests: +\d|^No tests found")),
};

pub(super) const VITEST: Habits = Habits {
    programs: "node",
    commands: r"\bvitest\b",
    settings: r"vitest\.(conf|config|setup|workspace)\..*",
    names: "vitest",
    ask: r#"
        ! has '--outputFile*' "$@" || exec "$real" "$@"
        begin
        has '--reporter*' "$@" && wanted='' || wanted=--reporter=default
        adding "$wanted
--reporter=json
--outputFile.json=$report" exec "$real" "$@""#,
    read,
    count: |output| Tally::of_lines(output, regex!(r"^\s*Tests +\d|^No test files found")),
};

fn read(text: &str, results: &mut Results) {
    let report: Value = serde_json::from_str(text).unwrap_or_default();
    let Some(files) = report["testResults"].as_array() else {
        results.is_unfinished = true;
        return;
    };
    for file in files {
        let path = words(&file["name"]);
        let mut add = |id, name: &str, state| {
            results.add(Test {
                file: Some(path.to_owned()),
                ..Test::new(id, name, state)
            });
        };
        let tests = file["assertionResults"].as_array().into_iter().flatten();
        if file["status"] == "failed" && !tests.clone().any(|it| it["status"] == "failed") {
            add(path.to_owned(), "", State::Unloaded);
        }
        for test in tests {
            let state = match words(&test["status"]) {
                "passed" => State::Passed,
                "failed" => State::Failed,
                _ => State::Skipped,
            };
            let id = format!("{path}: {}", words(&test["fullName"]).trim());
            add(id, words(&test["title"]), state);
        }
    }
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
