//! Slicing paths and text.

use std::collections::BTreeSet;

/// A literal regular expression, compiled once.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($source).expect("a literal pattern is valid")
        });
        &*PATTERN
    }};
}
pub(crate) use pattern;

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file's name up to its first dot.
pub(crate) fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, end)| end)
}

/// The folder with its closing slash, or nothing at the root.
pub(crate) fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

pub(crate) fn identifiers(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect()
}

/// Paths and requirements come from the commit, so they never reach a shell unquoted.
pub(crate) fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

pub(crate) fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// Whether all of `before` is still in `after`, in order.
pub(crate) fn survives<T: PartialEq>(
    mut before: impl Iterator<Item = T>,
    mut after: impl Iterator<Item = T>,
) -> bool {
    before.all(|wanted| after.any(|item| item == wanted))
}

pub(crate) fn without_colours(text: &str) -> String {
    let escape = pattern!(r"\x1b\[[0-9;?]*[A-Za-z]");
    escape.replace_all(text, "").into_owned()
}

/// Names the first few, so that one finding stays short.
pub(crate) fn some_of<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 10;
    let names: Vec<T> = names.into_iter().collect();
    let shown: Vec<&str> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
