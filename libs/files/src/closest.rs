//! Finds the lines that a failed edit probably meant.

use std::cmp::Reverse;

use crate::Mismatch;
use crate::lines::clip;

/// Only the longest lines of `old` vote, which bounds the work on a large file.
const VOTERS_MAX: usize = 5;
const LIKENESS_MIN: f64 = 0.4;
const LINE_BYTES_MAX: usize = 240;
const QUOTE_LINES_MAX: usize = 12;
const QUOTE_BYTES_MAX: usize = 700;

pub(crate) fn closest(text: &str, old: &str) -> Mismatch {
    let lines: Vec<_> = text.lines().collect();
    let trimmed: Vec<_> = lines.iter().map(|line| line.trim()).collect();
    let wanted: Vec<_> = old.trim().lines().map(str::trim).collect();
    if wanted.is_empty() {
        return Mismatch::Absent;
    }
    let mut passages = trimmed.windows(wanted.len());
    if let Some(start) = passages.position(|passage| passage == wanted) {
        let (first, last, text) = quote(&lines, start, wanted.len());
        return Mismatch::Indentation { first, last, text };
    }
    let Some(start) = likeliest_start(&trimmed, &wanted) else {
        return Mismatch::Absent;
    };
    // A quote too short for the whole passage must still show the first difference.
    let pairs = trimmed[start..].iter().zip(&wanted);
    let agreeing = pairs.take_while(|(a, b)| a == b).count();
    let skipped = match wanted.len() > QUOTE_LINES_MAX {
        true => agreeing.saturating_sub(2),
        false => 0,
    };
    let (first, last, text) = quote(&lines, start + skipped, wanted.len() - skipped);
    Mismatch::Near { first, last, text }
}

fn likeliest_start(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    let mut voters = Vec::from_iter(wanted.iter().enumerate());
    voters.retain(|(_, line)| !line.is_empty());
    voters.sort_by_key(|(_, line)| Reverse(line.len()));
    voters.truncate(VOTERS_MAX);

    let mut best = None;
    let mut best_votes = LIKENESS_MIN * voters.len() as f64;
    for start in 0..lines.len() {
        let vote = |(offset, voter): &(usize, &&str)| {
            let line = clip(lines.get(start + offset)?, LINE_BYTES_MAX);
            Some(strsim::sorensen_dice(line, clip(voter, LINE_BYTES_MAX)))
        };
        let votes: f64 = voters.iter().filter_map(vote).sum();
        if votes > best_votes {
            (best, best_votes) = (Some(start), votes);
        }
    }
    best
}

/// The numbers of the first and last line quoted, and the quote.
fn quote(lines: &[&str], start: usize, count: usize) -> (usize, usize, String) {
    let mut quoted = Vec::new();
    let mut bytes = 0;
    for line in lines.iter().skip(start).take(count.min(QUOTE_LINES_MAX)) {
        let shown = clip(line, LINE_BYTES_MAX);
        bytes += shown.len();
        if bytes > QUOTE_BYTES_MAX {
            break;
        }
        quoted.push(match shown.len() < line.len() {
            true => format!("{shown}[line cut]"),
            false => shown.to_owned(),
        });
    }
    (start + 1, start + quoted.len(), quoted.join("\n"))
}
