//! The JSON of Jest and Vitest.

use serde_json::Value;

use super::model::{Results, State, Test};

pub(super) fn read(text: &str, results: &mut Results) {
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
