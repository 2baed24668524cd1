//! Which paths the common file programs change.

use super::files::Change;
use shell::{Invocation, file_name, has_flag, operands, option_value};

pub(super) fn of(invocation: &Invocation) -> Vec<(String, Change)> {
    let arguments = invocation.arguments.as_slice();
    let all = |valued: &[&str]| operands(arguments, valued);
    let value = |names: &[&str]| Vec::from_iter(option_value(arguments, names));
    let (paths, change) = match invocation.name() {
        "cp" | "install" | "ln" | "mv" | "rsync" => return copied(invocation),
        "rm" | "rmdir" | "unlink" | "shred" => (all(&[]), Change::Remove),
        "mkdir" => (all(&["-m"]), Change::Other),
        "chmod" | "chown" | "chgrp" => (all(&[]).into_iter().skip(1).collect(), Change::Other),
        "tee" => (all(&[]), Change::Write),
        "touch" | "truncate" => (all(&["-d", "-r", "-s", "-t"]), Change::Write),
        "dd" => (value(&["of"]), Change::Write),
        "curl" => (value(&["-o", "-Lo", "-sLo", "--output"]), Change::Write),
        "wget" => (value(&["-O", "-qO", "--output-document"]), Change::Write),
        "openssl" => (
            [value(&["-out"]), value(&["-keyout"])].concat(),
            Change::Write,
        ),
        "unzip" => (value(&["-d"]), Change::Other),
        "tar" if extracts(arguments) => (value(&["-C", "--directory"]), Change::Other),
        "sed" | "perl" => (edited_in_place(arguments), Change::Write),
        _ => return Vec::new(),
    };
    // An empty word is no file, and `-` is standard output.
    let files = paths.into_iter().filter(|path| !["", "-"].contains(path));
    files.map(|path| (path.to_owned(), change)).collect()
}

fn copied(invocation: &Invocation) -> Vec<(String, Change)> {
    let name = invocation.name();
    let into: &[&str] = match name {
        "rsync" => &[],
        _ => &["-t", "--target-directory"],
    };
    let valued = [into, &["-m", "--exclude", "--include"]].concat();
    let mut sources = operands(&invocation.arguments, &valued);
    let destination = match option_value(&invocation.arguments, into) {
        Some(folder) => format!("{folder}/"),
        None if sources.len() < 2 => return Vec::new(),
        None => sources.pop().unwrap_or_default().to_owned(),
    };

    let mut targets = Vec::new();
    if name == "mv" {
        targets.extend(sources.iter().map(|it| (it.to_string(), Change::Remove)));
    }
    if sources.len() > 1 || ["", ".", ".."].contains(&file_name(&destination)) {
        let inside = |source: &&str| format!("{destination}/{}", file_name(source));
        targets.extend(sources.iter().map(|it| (inside(it), Change::Write)));
    } else {
        targets.push((destination, Change::Write));
    }
    targets
}

fn extracts(arguments: &[String]) -> bool {
    let first = arguments.first();
    has_flag(arguments, 'x') || first.is_some_and(|it| it.starts_with('x') || it == "--extract")
}

fn edited_in_place(arguments: &[String]) -> Vec<&str> {
    let in_place = ["-i", "-Ei", "-ri", "-ni", "-pi", "--in-place"];
    let is_in_place = |word: &String| in_place.iter().any(|it| word.starts_with(it));
    if !arguments.iter().any(is_in_place) {
        return Vec::new();
    }
    let script_options = ["-e", "-pe", "-f", "--expression", "--file"];
    let script_is_an_operand = option_value(arguments, &script_options).is_none();
    let mut files = operands(arguments, &script_options);
    // macOS spells it `-i ''`.
    files.retain(|file| !file.is_empty());
    Vec::from_iter(files.into_iter().skip(script_is_an_operand.into()))
}
