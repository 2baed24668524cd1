//! Mocha, which is asked for TAP.

use regex::regex;

use crate::results::habits::Habits;
use crate::results::model::Results;
use crate::results::tally::Tally;
use crate::results::tap::by_line;

pub(super) const MOCHA: Habits = Habits {
    programs: "node",
    commands: r"\bmocha\b",
    settings: r"\.mocharc(\..*)? | mocha\.opts",
    names: "mocha",
    ask: r#"
        begin
        for argument; do
            shift
            case $argument in -b | --bail) ;; *) set -- "$@" "$argument" ;; esac
        done
        adding --reporter=tap recorded "$@""#,
    read,
    count: |output| Tally::of_lines(output, regex!(r"^\s*\d+ (passing \(|failing$|pending$)")),
};

/// Old versions of Mocha give the plan first, so only the count shows that the run ended.
fn read(text: &str, results: &mut Results) {
    results.is_unfinished |= !regex!(r"(?m)^# tests \d+").is_match(text);
    by_line(text, results);
}
