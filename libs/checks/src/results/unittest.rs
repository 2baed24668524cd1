//! What `unittest -v` prints. A test's own output can split its line, so failures are taken from
//! the list at the end.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{Results, State, Test};
use crate::text::pattern;

pub(super) fn read(text: &str, results: &mut Results) {
    results.is_unfinished |= !pattern!(r"(?m)^Ran \d+ tests? in ").is_match(text);
    let list = pattern!(r"(?m)^(={70}|-{70})$").find(text);
    let (progress, failures) = text.split_at(list.map_or(text.len(), |it| it.start()));
    let failure = pattern!(r"(?m)^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)");
    let failed = failure.captures_iter(failures);
    let mut failed = BTreeSet::from_iter(failed.map(|it| test(&it[1], &it[2]).id));

    let header = pattern!(r"(?m)([\w.]+) \((\w+\.[\w.]+|\w+)\)(?:$| \.\.\. )");
    let mut headers = Vec::from_iter(header.captures_iter(progress));
    headers.retain(|it| it[1].contains("test") || it[1] == *"runTest" || it[0].ends_with(' '));
    let mut tests = BTreeMap::new();
    for (at, found) in headers.iter().enumerate() {
        let next = headers.get(at + 1).map(|it| it.get_match().start());
        let said = &progress[found.get_match().end()..next.unwrap_or(progress.len())];
        let mut test = test(&found[1], &found[2]);
        if pattern!(r#"(?m)(skipped ['"].*|expected failure)$"#).is_match(said) {
            test.state = State::Skipped;
        }
        if failed.remove(&test.id) && test.state != State::Unloaded {
            test.state = State::Failed;
        }
        tests.entry(test.id.clone()).or_insert(test);
    }
    tests.into_values().for_each(|test| results.add(test));
    // What is left failed to set up a class or a module.
    for id in failed {
        results.add(Test::new(id, "", State::Unloaded));
    }
}

/// Before Python 3.11 the part in brackets lacks the test's own name.
fn test(name: &str, place: &str) -> Test {
    if place.contains("loader._FailedTest") {
        return Test::new(name.to_owned(), name, State::Unloaded);
    }
    let class = place.strip_suffix(&format!(".{name}")).unwrap_or(place);
    Test::new(format!("{class}.{name}"), name, State::Passed)
}
