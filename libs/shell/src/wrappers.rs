//! Programs that run another command.

use crate::arguments::{has_flag, option_value, split_options};
use crate::effect::Invocation;
use crate::path::resolve;

pub(crate) enum Inner {
    Command(Invocation),
    /// Source for a new shell.
    Script(String),
    /// A new shell that reads its source from standard input.
    ScriptOnInput,
}

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash"];

/// The options that take a value, for programs whose first operand starts a command.
const PREFIXES: &[(&str, &[&str])] = &[
    ("builtin", &[]),
    ("bunx", &["-p", "--package"]),
    ("busybox", &[]),
    ("command", &[]),
    ("corepack", &[]),
    ("exec", &["-a"]),
    ("ionice", &["-c", "-n"]),
    ("nice", &["-n", "--adjustment"]),
    ("nohup", &[]),
    ("npx", &["-p", "--package"]),
    ("pnpx", &["--package"]),
    ("setsid", &[]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("time", &["-f", "-o"]),
    ("uvx", &["--from", "--with", "--python"]),
    ("watch", &["-n", "--interval"]),
    ("xargs", &["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"]),
];

const RUNNERS: &[(&str, &str)] = &[
    ("bun", "x"),
    ("bundle", "exec"),
    ("npm", "exec"),
    ("npm", "x"),
    ("pipx", "run"),
    ("pnpm", "dlx"),
    ("pnpm", "exec"),
    ("poetry", "run"),
    ("uv", "run"),
    ("yarn", "dlx"),
    ("yarn", "exec"),
];
const RUNNER_OPTIONS: &[&str] = &["-p", "--package", "--with", "--python"];

pub(crate) fn inner(outer: &Invocation) -> Vec<Inner> {
    let arguments = outer.arguments.as_slice();
    let command = |words: &[String]| command_in(&outer.folder, words);
    let name = outer.name();
    let found = match name {
        _ if SHELLS.contains(&name) => shell(arguments),
        "env" => env(outer),
        "find" => return find_actions(arguments).filter_map(command).collect(),
        // This only asks where a program is.
        "command" if has_flag(split_options(arguments, &[]).0, 'v') => None,
        "npx" if arguments.first().is_some_and(|it| it == "-c") => shell(arguments),
        // The first operand is a duration or a lock.
        "timeout" | "flock" => {
            let valued = ["-k", "-s", "-w", "--kill-after", "--signal"];
            let (_, words) = split_options(arguments, &valued);
            words.get(1..).and_then(command)
        }
        _ if name.starts_with("python") => match split_options(arguments, &[]) {
            (options, words) if has_flag(options, 'm') => command(words),
            _ => None,
        },
        _ => after_prefix(name, arguments).and_then(command),
    };
    found.into_iter().collect()
}

fn after_prefix<'a>(name: &str, arguments: &'a [String]) -> Option<&'a [String]> {
    if let Some((_, valued)) = PREFIXES.iter().find(|(prefix, _)| *prefix == name) {
        return Some(split_options(arguments, valued).1);
    }
    let (subcommand, rest) = split_options(arguments, &[]).1.split_first()?;
    let is_runner = RUNNERS.contains(&(name, subcommand));
    is_runner.then(|| split_options(rest, RUNNER_OPTIONS).1)
}

fn command_in(folder: &str, words: &[String]) -> Option<Inner> {
    let (program, arguments) = words.split_first()?;
    Some(Inner::Command(Invocation {
        program: program.clone(),
        arguments: arguments.to_vec(),
        folder: folder.to_owned(),
    }))
}

fn shell(arguments: &[String]) -> Option<Inner> {
    // As in `-o pipefail` and `-euo pipefail`.
    let names_a_setting = |word: &&str| !word.starts_with("--") && word.ends_with(['o', 'O']);
    let words = arguments.iter().map(String::as_str);
    let valued: Vec<_> = words.filter(names_a_setting).collect();
    let (options, operands) = split_options(arguments, &valued);
    match operands.first() {
        // This only checks the syntax.
        _ if has_flag(options, 'n') => None,
        Some(source) if has_flag(options, 'c') => Some(Inner::Script(source.clone())),
        Some(_script_file) if !has_flag(options, 's') => None,
        _ => Some(Inner::ScriptOnInput),
    }
}

fn env(outer: &Invocation) -> Option<Inner> {
    let valued = ["-u", "--unset", "-C", "--chdir", "-S", "--split-string"];
    let (options, operands) = split_options(&outer.arguments, &valued);
    if let Some(source) = option_value(options, &["-S", "--split-string"]) {
        return Some(Inner::Script(format!("{source} {}", operands.join(" "))));
    }
    let folder = option_value(options, &["-C", "--chdir"]).unwrap_or(".");
    let start = operands.iter().position(|word| !word.contains('='))?;
    command_in(&resolve(&outer.folder, folder), &operands[start..])
}

fn find_actions(arguments: &[String]) -> impl Iterator<Item = &[String]> {
    let is_action = |word: &String| ["-exec", "-execdir", "-ok"].contains(&word.as_str());
    let actions = arguments.split(is_action).skip(1);
    actions.filter_map(|words| words.split(|word| word == ";" || word == "+").next())
}
