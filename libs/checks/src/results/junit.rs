//! JUnit XML, which pytest writes too.

use roxmltree::{Document, Node};

use super::model::{Results, State, Test};

pub(super) fn read(text: &str, results: &mut Results) {
    let Ok(document) = Document::parse(text.trim_start_matches('\u{feff}').trim_start()) else {
        results.is_unfinished = true;
        return;
    };
    let nodes = document.descendants();
    for case in nodes.filter(|it| it.has_tag_name("testcase")) {
        // pytest leaves a test without a name when it is interrupted.
        let Some(title) = case.attribute("name") else {
            results.is_unfinished = true;
            continue;
        };
        let id = match case.attribute("classname") {
            None | Some("") => title.to_owned(),
            Some(class) => format!("{class}.{title}"),
        };
        let name = title.split('[').next().unwrap_or(title);
        results.add(Test {
            file: case.attribute("file").map(str::to_owned),
            ..Test::new(id, name, state(case))
        });
    }
}

fn state(case: Node) -> State {
    let child = |tag: &str| case.children().find(|it| it.has_tag_name(tag));
    match child("error") {
        Some(error) if error.attribute("message") == Some("collection failure") => State::Unloaded,
        Some(_) => State::Failed,
        None if child("failure").is_some() => State::Failed,
        None if child("skipped").is_some() => State::Skipped,
        None => State::Passed,
    }
}
