//! Recognises commands that only read. When in doubt, a command does more.

use shell::{Effect, Invocation, UNKNOWN, has_flag, operands};

/// No option makes these write a file or run a program.
const READERS: &str = ": [ basename cat cd cmp column comm cut df diff dirname du echo egrep false \
    fgrep grep head id jq ls md5sum nl od pwd readlink realpath seq sha256sum shasum stat tac tail \
    test tr true type uname wc which whoami";

const GIT_READERS: &str = "blame cat-file describe diff grep log ls-files ls-tree rev-list rev-parse shortlog show status";

pub(crate) fn only_reads(command: &str) -> bool {
    let Ok(effects) = shell::effects(command, UNKNOWN) else {
        return false;
    };
    effects.iter().all(|effect| match effect {
        Effect::Run(invocation) => is_reader(invocation),
        Effect::Write(path) => ["/dev/null", "/dev/stdout", "/dev/stderr"].contains(&path.as_str()),
        Effect::Assign => false,
        Effect::Words { .. } => true,
    })
}

fn is_reader(invocation: &Invocation) -> bool {
    let arguments = invocation.arguments.as_slice();
    let has_any = |options: &[&str]| {
        let is_one = |word: &String| options.iter().any(|it| word.starts_with(it));
        arguments.iter().any(is_one)
    };
    // Not its bare name: `./ls` could be anything.
    match invocation.program.as_str() {
        program if is_listed(READERS, program) => true,
        _ if arguments.iter().any(|word| word.contains(UNKNOWN)) => false,
        "find" => !has_any(&["-delete", "-exec", "-ok", "-fprint", "-fls"]),
        "rg" => !has_any(&["--pre", "--hostname-bin"]),
        "sort" | "tree" => !has_flag(arguments, 'o') && !has_any(&["--o", "--co", "-R"]),
        "uniq" => operands(arguments, &[]).len() < 2 && !arguments.contains(&"-".to_owned()),
        "sed" => prints_lines(arguments),
        "git" => git_reads(arguments) && !has_flag(arguments, 'O') && !has_any(&["--ou", "--op"]),
        _ => false,
    }
}

/// Only `sed -n 10,20p FILE`, since other scripts can write files and run commands.
fn prints_lines(arguments: &[String]) -> bool {
    let [quiet, script, files @ ..] = arguments else {
        return false;
    };
    let is_range = |it: &str| it.chars().all(|c| c.is_ascii_digit() || ",$".contains(c));
    quiet == "-n"
        && script.strip_suffix('p').is_some_and(is_range)
        && files.iter().all(|file| !file.starts_with('-'))
}

fn git_reads(arguments: &[String]) -> bool {
    match arguments {
        [option, rest @ ..] if option == "--no-pager" => git_reads(rest),
        [option, _folder, rest @ ..] if option == "-C" => git_reads(rest),
        [subcommand, ..] => is_listed(GIT_READERS, subcommand),
        [] => false,
    }
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_are_recognised() {
        for command in [
            "ls -la src && cat a 2>/dev/null | grep -n b | sort | uniq -c",
            "cd src; wc -l $(git ls-files) 2>&1",
            "git --no-pager -C a diff HEAD~1; git log --oneline",
            "find . -name '*.rs'; sed -n '10,$p' a; rg -i b < c",
        ] {
            assert!(only_reads(command), "{command}");
        }
    }

    #[test]
    fn anything_more_is_not_a_read() {
        for command in [
            "cat a > b",
            "ls; rm a",
            "echo $(rm a)",
            "cat <(rm a)",
            "./ls",
            "$PROGRAM",
            "PATH=. ls",
            "ls() { rm a; }; ls",
            "find . -delete",
            "find . $(echo -delete)",
            "sed -n 1p a -i",
            "sed -n 'w b' a",
            "sort -ro a b",
            "uniq a b",
            "rg --pre ./a b",
            "git diff --output=a",
            "git -c core.pager=a log",
            "git checkout .",
            "cargo test",
            "echo 'a",
        ] {
            assert!(!only_reads(command), "{command}");
        }
    }
}
