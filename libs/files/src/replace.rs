//! The search-and-replace rule, on text alone.

use std::ops::Range;

use similar::{DiffTag, TextDiff};

use crate::Mismatch;
use crate::closest::closest;
use crate::lines::{line_ending, plain, split_bom};
use crate::reshape::{self, Edit};

/// Enough to show that `old` is ambiguous, and where.
const MATCHES_MAX: usize = 8;

pub(crate) fn replace(file: &str, old: &str, new: &str) -> Result<String, Mismatch> {
    let (bom, body) = split_bom(file);
    let (old, new) = (plain(old), plain(new));
    if body.is_empty() {
        return Err(Mismatch::EmptyFile);
    }
    if old.is_empty() {
        return Err(Mismatch::EmptyOld);
    }
    // Lending the last line an ending makes it like any other.
    let ending = line_ending(body);
    let lent = if body.ends_with('\n') { "" } else { ending };
    let body = format!("{body}{lent}");
    let text = body.replace("\r\n", "\n");

    let (old, new) = as_meant(&text, old, new)?;
    let place = only_place(&text, &old, &new)?;
    let edited = splice(&body, &place, &old, &new, ending);
    let edited = edited.strip_suffix(lent).unwrap_or(&edited);
    Ok(format!("{bom}{edited}"))
}

/// The edit as it was given if `old` is in the text, and otherwise as a person would read it.
fn as_meant(text: &str, old: String, new: String) -> Result<Edit, Mismatch> {
    let is_there = |old: &str| !places(text, old).is_empty();
    let unnumbered = reshape::without_line_numbers(text, &old, &new).filter(|_| !is_there(&old));
    let (bare_old, bare_new) = unnumbered.unwrap_or((old.clone(), new.clone()));
    if is_there(&bare_old) {
        return Ok((bare_old, bare_new));
    }
    let mut shifted = reshape::shifted(text, &bare_old, &bare_new);
    if shifted.len() > 1 {
        let lines = Vec::from_iter(shifted.iter().take(MATCHES_MAX).map(|(line, _)| *line));
        return Err(Mismatch::Several { lines });
    }
    match shifted.pop().and_then(|(_, edit)| edit) {
        // Whole lines that are deleted take their line break with them.
        Some((found, moved)) if moved.is_empty() && bare_old.ends_with('\n') => {
            Ok((found + "\n", moved))
        }
        Some(edit) => Ok(edit),
        None => Ok((old, new)),
    }
}

/// A match, with the rest of the lines that it starts and ends on.
struct Place {
    line: usize,
    lead: String,
    tail: String,
}

impl Place {
    fn new(text: &str, found: Range<usize>) -> Self {
        let (before, after) = (&text[..found.start], &text[found.end..]);
        Self {
            line: before.matches('\n').count() + 1,
            lead: before.rsplit('\n').next().unwrap_or_default().to_owned(),
            tail: after.split_inclusive('\n').take(1).collect(),
        }
    }
}

fn only_place(text: &str, old: &str, new: &str) -> Result<Place, Mismatch> {
    let mut found = places(text, old);
    if found.len() > 1 {
        let mut lines: Vec<_> = found.iter().map(|place| place.line).collect();
        lines.dedup();
        return Err(Mismatch::Several { lines });
    }
    // An insertion keeps its anchor, so it would match again and insert twice.
    let is_insertion = new.contains(old) && new.trim() != old.trim();
    // What a deletion keeps is there beforehand too, so finding it proves nothing.
    let is_deletion = without_indentation(old).contains(&without_indentation(new));
    let may_be_done = if found.is_empty() {
        !is_deletion
    } else {
        is_insertion
    };
    if may_be_done && let [place] = places(text, new).as_slice() {
        return Err(Mismatch::AlreadyThere { line: place.line });
    }
    found.pop().ok_or_else(|| closest(text, old))
}

/// Exact matches or, failing those, ones that differ in trailing whitespace.
fn places(text: &str, needle: &str) -> Vec<Place> {
    let exact = occurrences(text, needle).take(MATCHES_MAX);
    let exact: Vec<_> = exact.map(|found| Place::new(text, found)).collect();
    if !exact.is_empty() || needle.trim().is_empty() {
        return exact;
    }
    // "let a " must not match the start of "let ab".
    let must_end_line = needle.ends_with([' ', '\t']);
    let (text, needle) = (without_trailing_space(text), without_trailing_space(needle));
    occurrences(&text, &needle)
        .filter(|found| !must_end_line || text[found.end..].starts_with('\n'))
        .take(MATCHES_MAX)
        .map(|found| Place::new(&text, found))
        .collect()
}

/// Unlike `match_indices`, includes overlapping ones.
fn occurrences(text: &str, needle: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text.get(from..)?.find(needle)?;
        from = start + needle.chars().next()?.len_utf8();
        Some(start..start + needle.len())
    })
}

fn without_trailing_space(text: &str) -> String {
    let lines = text.split('\n').map(|it| it.trim_end_matches([' ', '\t']));
    Vec::from_iter(lines).join("\n")
}

fn without_indentation(text: &str) -> String {
    Vec::from_iter(text.trim().lines().map(str::trim)).join("\n")
}

/// Lines that `old` and `new` share are copied from `body`, so they keep their bytes.
fn splice(body: &str, place: &Place, old: &str, new: &str, ending: &str) -> String {
    let Place { line, lead, tail } = place;
    let (before, after) = (format!("{lead}{old}{tail}"), format!("{lead}{new}{tail}"));
    let before: Vec<_> = before.split_inclusive('\n').collect();
    let after: Vec<_> = after.split_inclusive('\n').collect();

    let mut original = body.split_inclusive('\n');
    let mut edited: String = original.by_ref().take(line - 1).collect();
    for step in TextDiff::from_slices(&before, &after).ops() {
        let covered: String = original.by_ref().take(step.old_range().len()).collect();
        if step.tag() == DiffTag::Equal {
            edited.push_str(&covered);
        } else {
            edited.push_str(&after[step.new_range()].concat().replace('\n', ending));
        }
    }
    edited.extend(original);
    edited
}

#[cfg(test)]
mod tests;
