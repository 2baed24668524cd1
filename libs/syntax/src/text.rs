//! Slicing paths and text.

use std::{collections::BTreeSet, ops::Range};

/// The whitespace that opens the line on which `at` is.
pub fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// A span's text, with its later lines moved to where they belong under `indent`.
pub(crate) fn moved(text: &str, span: Range<usize>, indent: &str) -> String {
    let own = indent_at(text, span.start);
    let mut lines = text[span].split('\n');
    let mut moved = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        moved += &match line.strip_prefix(own) {
            _ if line.trim().is_empty() => "\n".to_owned(),
            Some(rest) => format!("\n{indent}{rest}"),
            None => format!("\n{line}"),
        };
    }
    moved
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty())
}

pub fn has_word(text: &str, word: &str) -> bool {
    words(text).any(|found| found == word)
}

/// Whether the two differ only in blank lines and trailing whitespace.
pub(crate) fn is_same(one: &str, other: &str) -> bool {
    fn lines(text: &str) -> impl Iterator<Item = &str> {
        text.lines().map(str::trim_end).filter(|it| !it.is_empty())
    }
    lines(one).eq(lines(other))
}

pub(crate) fn spliced(text: &str, span: Range<usize>, new: &str) -> String {
    format!("{}{new}{}", &text[..span.start], &text[span.end..])
}

/// Where the line that `at` is on ends, so that a comment after a statement stays with it.
pub(crate) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end)
}

pub fn identifiers(text: &str) -> BTreeSet<&str> {
    words(text).collect()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file's name up to its first dot.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, end)| end)
}

/// The folder with its closing slash, or nothing at the root.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// Whether all of `before` is still in `after`, in order.
pub fn survives<T: PartialEq>(
    mut before: impl Iterator<Item = T>,
    mut after: impl Iterator<Item = T>,
) -> bool {
    before.all(|wanted| after.any(|item| item == wanted))
}

/// Paths and requirements come from the commit, so they never reach a shell unquoted.
pub fn quote(word: &str) -> String {
    // Only a NUL cannot be quoted. In its place the command gets a word on which it fails.
    let word = word.replace('\0', "\u{fffd}");
    shlex::try_quote(&word).unwrap_or_default().into_owned()
}
