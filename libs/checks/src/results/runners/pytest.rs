//! pytest, which writes JUnit XML.

use regex::regex;

use crate::results::habits::Habits;
use crate::results::junit;
use crate::results::tally::Tally;

pub(super) const PYTEST: Habits = Habits {
    programs: "python python3 pytest",
    commands: r"\bpytest\b",
    settings: r"conftest\.py | \.?pytest\.(ini|toml)",
    names: "pytest",
    ask: r#"
        ! has '--junit*xml*' "$@" || exec "$real" "$@"
        begin
        PYTEST_ADDOPTS=${PYTEST_ADDOPTS#"$PUSHLOOP_PYTEST"}
        adding "--junitxml=$report
-ojunit_family=xunit1
--continue-on-collection-errors
--maxfail=0" exec "$real" "$@""#,
    read: junit::read,
    count,
};

fn count(output: &str) -> Option<Tally> {
    let summary =
        regex!(r"^[=\s]*(\d+ (\w+ed|errors?|warnings?)|no tests ran)(, \d+ [\w ]+)* in [\d.]+ ?s");
    Tally::of_lines(output, summary)
}
