//! What `unittest -v` prints. A test's own output can split its line, so failures are taken from
//! the list at the end.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use crate::results::habits::Habits;
use crate::results::model::{Results, State, Test};
use crate::results::tally::{Tally, number};

pub(super) const UNITTEST: Habits = Habits {
    programs: "python python3",
    commands: r"\bunittest\b",
    settings: r"",
    names: "unittest",
    ask: r#"
        begin
        adding -v recorded "$@""#,
    read,
    count,
};

fn read(text: &str, results: &mut Results) {
    results.is_unfinished |= !regex!(r"(?m)^Ran \d+ tests? in ").is_match(text);
    let list = regex!(r"(?m)^(={70}|-{70})$").find(text);
    let (progress, failures) = text.split_at(list.map_or(text.len(), |it| it.start()));
    let failure = regex!(r"(?m)^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)");
    let failed = failure.captures_iter(failures);
    let mut failed = BTreeSet::from_iter(failed.map(|it| test(&it[1], &it[2]).id));

    let header = regex!(r"(?m)([\w.]+) \((\w+\.[\w.]+|\w+)\)(?:$| \.\.\. )");
    let mut headers = Vec::from_iter(header.captures_iter(progress));
    headers.retain(|it| it[1].contains("test") || it[1] == *"runTest" || it[0].ends_with(' '));
    let mut tests = BTreeMap::new();
    for (at, found) in headers.iter().enumerate() {
        let next = headers.get(at + 1).map(|it| it.get_match().start());
        let said = &progress[found.get_match().end()..next.unwrap_or(progress.len())];
        let mut test = test(&found[1], &found[2]);
        if regex!(r#"(?m)(skipped ['"].*|expected failure)$"#).is_match(said) {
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

fn count(output: &str) -> Option<Tally> {
    let summary = regex!(r"(?m)^Ran (\d+) tests? in .*\n\s*(?:OK|FAILED|NO TESTS RAN)(.*)");
    let summaries = summary.captures_iter(output);
    let tallies = summaries.map(|it| count_one(&it[1], &it[2]));
    let mut tally = tallies.reduce(Tally::plus)?;
    // A module that cannot be imported is reported as a test that failed.
    let unloaded = regex!(r"(?m)^ERROR: .*loader\._FailedTest").find_iter(output);
    tally.errors = tally.failed.min(unloaded.count() as u64);
    tally.failed -= tally.errors;
    Some(tally)
}

fn count_one(ran: &str, details: &str) -> Tally {
    let mut tally = Tally::default();

    let mut rest = number(ran);
    for detail in regex!(r"([a-z][a-z ]*)=(\d+)").captures_iter(details) {
        // Subtests can fail more often than there are tests.
        let count = number(&detail[2]).min(rest);
        rest -= count;
        match &detail[1] {
            "skipped" | "expected failures" => tally.skipped += count,
            _ => tally.failed += count,
        }
    }
    tally.passed = rest;
    tally
}
