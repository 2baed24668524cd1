//! A rough reading of shell text: enough to see what it names, never to decide what may run.

use crate::text::{file_name, pattern};

/// The words of each simple command. Quotes are dropped, which opens up `sh -c "…"`.
fn simple_commands(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = text.lines().filter(|it| !it.trim_start().starts_with('#'));
    let commands = lines.flat_map(|line| line.split([';', '&', '|', '(', ')', '`']));
    commands
        .map(|command| {
            let words = command.split(|c: char| c.is_whitespace() || "\"'=<>,".contains(c));
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>()
        })
        .filter(|words| !words.is_empty())
}

/// Whether the command looks at files and runs none of the project's code.
fn only_looks(words: &[&str]) -> bool {
    let program = words
        .iter()
        .find(|it| !matches!(**it, "!" | "{" | "}" | "$"));
    let looks = pattern!(r"^([ef]?grep|rg|test|\[\[?|\]|cat|ls|wc|head|tail|echo|true|cd|\d+)$");
    program.is_none_or(|program| looks.is_match(program))
}

pub(crate) fn runs_nothing(text: &str) -> bool {
    simple_commands(text).all(|words| only_looks(&words))
}

pub(crate) fn words(text: &str) -> Vec<&str> {
    simple_commands(text).flatten().collect()
}

/// The words of the commands that run something.
pub(crate) fn run_words(text: &str) -> Vec<&str> {
    let running = simple_commands(text).filter(|words| !only_looks(words));
    running.flatten().collect()
}

/// The words of the commands that only look.
pub(crate) fn looked_at(text: &str) -> Vec<&str> {
    let looking = simple_commands(text).filter(|words| only_looks(words));
    looking.flatten().collect()
}

/// The package scripts and Make targets that the text may call.
pub(crate) fn tasks(text: &str) -> Vec<&str> {
    let is_tool = pattern!(r"^[@+-]*(g?make|npm|pnpm|yarn|bun|run-[sp]|npm-run-all)$");
    let text_of_task =
        |word: &&str| !word.starts_with('-') && !matches!(*word, "run" | "run-script");
    let mut tasks = Vec::new();
    for words in simple_commands(text) {
        if let Some(at) = words.iter().position(|it| is_tool.is_match(file_name(it))) {
            tasks.extend(words[at + 1..].iter().copied().filter(text_of_task));
        }
    }
    tasks
}

pub(crate) fn runs_tests(text: &str) -> bool {
    let runner = pattern!(
        r"(?x) \b(pytest|unittest|tox|jest|vitest|mocha|nextest|bats)\b
        | \b(cargo|go|npm|pnpm|yarn|make)\ +(run\ +)?test\b | \bnode\b.*\ --test\b"
    );
    let mut code = text.lines().filter(|it| !it.trim_start().starts_with('#'));
    code.any(|line| runner.is_match(line))
}

/// Whether a script, target or file of this name is there to judge other code.
pub(crate) fn is_judging_name(name: &str) -> bool {
    let judging = pattern!(
        r"(?ix) (^|[^a-z]) (pre|post|run|self|unit|smoke)?
        (tests?|checks?|verify|ci|smoke|e2e|acceptance|lint|expected|golden) ($|[^a-z])"
    );
    judging.is_match(name)
}

/// Whether a failing program in the command may leave the command passing.
pub(crate) fn may_swallow_failure(command: &str) -> bool {
    command.contains(['|', ';', '\n', '!'])
}
