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
    if let Some(start) = trimmed
        .windows(wanted.len())
        .position(|window| window == wanted)
    {
        let (last, text) = quote(&lines, start, wanted.len());
        return Mismatch::Indentation {
            first: start + 1,
            last,
            text,
        };
    }
    let Some(start) = likeliest_start(&trimmed, &wanted) else {
        return Mismatch::Absent;
    };
    // A quote too short for the whole passage must still show the first difference.
    let agreeing = trimmed[start..]
        .iter()
        .zip(&wanted)
        .take_while(|(a, b)| a == b)
        .count();
    let skipped = if wanted.len() > QUOTE_LINES_MAX {
        agreeing.saturating_sub(2)
    } else {
        0
    };
    let (last, text) = quote(&lines, start + skipped, wanted.len() - skipped);
    Mismatch::Near {
        first: start + skipped + 1,
        last,
        text,
    }
}

fn likeliest_start(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    let mut voters: Vec<_> = wanted
        .iter()
        .enumerate()
        .filter(|(_, line)| !line.is_empty())
        .collect();
    voters.sort_by_key(|(_, line)| Reverse(line.len()));
    voters.truncate(VOTERS_MAX);

    let mut best = None;
    let mut best_votes = LIKENESS_MIN * voters.len() as f64;
    for start in 0..lines.len() {
        let vote = |(offset, voter): &(usize, &&str)| {
            let line = lines.get(start + offset)?;
            Some(strsim::sorensen_dice(
                clip(line, LINE_BYTES_MAX),
                clip(voter, LINE_BYTES_MAX),
            ))
        };
        let votes: f64 = voters.iter().filter_map(vote).sum();
        if votes > best_votes {
            (best, best_votes) = (Some(start), votes);
        }
    }
    best
}

/// The number of the last line quoted, and the quote.
fn quote(lines: &[&str], start: usize, count: usize) -> (usize, String) {
    let mut quoted = Vec::new();
    let mut bytes = 0;
    for line in lines.iter().skip(start).take(count.min(QUOTE_LINES_MAX)) {
        let shown = clip(line, LINE_BYTES_MAX);
        bytes += shown.len();
        if bytes > QUOTE_BYTES_MAX {
            break;
        }
        let note = if shown.len() < line.len() {
            "[line cut]"
        } else {
            ""
        };
        quoted.push(format!("{shown}{note}"));
    }
    (start + quoted.len(), quoted.join("\n"))
}
