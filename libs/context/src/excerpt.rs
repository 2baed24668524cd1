//! Chooses the most relevant line ranges of a file that is too large to show.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use crate::kind::Kind;
use crate::line::{definition, identifiers, is_import};
use crate::rank::Pick;

/// A block ends at a blank line once it is this long, and anywhere at twice this.
const BLOCK_LINES: usize = 30;
const BLOCK_LINES_MIN: usize = 3;
/// A block scoring under this part of the best would be padding.
const OF_BEST_MIN: f32 = 0.45;
const RANGES_MAX: usize = 10;
const DEFINITION_BOOST: f32 = 2.5;
/// Imports and comments are wordy, but the change belongs in the code.
const ASIDE_BOOST: f32 = 0.5;
/// How much of a type's score its methods get, since they do not repeat its name.
const MEMBER_SHARE: f32 = 0.6;
const NAMED_LINE_SCORE: f32 = 1000.0;

struct Block {
    lines: Range<usize>,
    best_line: usize,
    score: f32,
}

/// Sorted, separate ranges of `lines` that fit in `room` when each costs `overhead` more.
/// With nothing to go on, the start of the file.
pub(crate) fn ranges(
    pick: &Pick,
    lines: &[&str],
    mut room: usize,
    overhead: usize,
) -> Vec<Range<usize>> {
    let blocks = best_blocks(pick, lines);
    if blocks.is_empty() {
        let start = grow(lines, 0..lines.len(), 0, room.saturating_sub(overhead));
        return start.into_iter().collect();
    }
    let mut chosen: Vec<Range<usize>> = Vec::new();
    for block in blocks.into_iter().take(RANGES_MAX) {
        let left = room.saturating_sub(overhead);
        let Some(range) = grow(lines, block.lines.clone(), block.best_line, left) else {
            continue;
        };
        // After the best block, a scrap of a few lines is not worth its label.
        if chosen.is_empty() || range == block.lines || range.len() >= 8 {
            room -= overhead + lines[range.clone()].concat().len();
            chosen.push(range);
        }
    }
    merged(chosen)
}

/// The best line of each block that is worth showing, best first.
pub(crate) fn best_lines(pick: &Pick, text: &str) -> Vec<usize> {
    let blocks = best_blocks(pick, &Vec::from_iter(text.split_inclusive('\n')));
    blocks.iter().map(|block| block.best_line).collect()
}

/// The lines of `bounds` around `seed` that fit, leaning to what follows it.
fn grow(lines: &[&str], bounds: Range<usize>, seed: usize, room: usize) -> Option<Range<usize>> {
    let mut room = room.checked_sub(lines.get(seed)?.len())?;
    let mut range = seed..seed + 1;
    loop {
        let can_go_down = range.end < bounds.end && lines[range.end].len() <= room;
        let can_go_up = range.start > bounds.start && lines[range.start - 1].len() <= room;
        if can_go_up && (!can_go_down || range.len().is_multiple_of(3)) {
            range.start -= 1;
            room -= lines[range.start].len();
        } else if can_go_down {
            room -= lines[range.end].len();
            range.end += 1;
        } else {
            return Some(range);
        }
    }
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => merged.push(range),
        }
    }
    merged
}

/// The blocks that are worth showing, best first.
fn best_blocks(pick: &Pick, lines: &[&str]) -> Vec<Block> {
    let mut clues_of: HashMap<&str, Vec<usize>> = HashMap::default();
    for (id, clue) in pick.clues.iter().enumerate() {
        for identifier in &clue.identifiers {
            clues_of.entry(identifier).or_default().push(id);
        }
    }
    let is_doc = Kind::of(&pick.path) == Some(Kind::Doc);
    let mut scored = Vec::new();
    let mut enclosing = 0.0;
    for range in blocks(lines, is_doc) {
        let mut block = Block {
            best_line: range.start,
            lines: range.clone(),
            score: 0.0,
        };
        // A clue counts once in a block, so variety beats repetition.
        let mut found: BTreeMap<usize, f32> = BTreeMap::new();
        let mut best_line_score = 0.0;
        for number in range {
            let mut line_score = 0.0;
            for (identifier, boost) in boosted_identifiers(lines[number], is_doc) {
                for id in clues_of.get(identifier).into_iter().flatten() {
                    let score = pick.clues[*id].weight * boost;
                    let best = found.entry(*id).or_default();
                    *best = best.max(score);
                    line_score += score;
                }
            }
            if pick.named_lines.contains(&(number + 1)) {
                line_score += NAMED_LINE_SCORE;
                block.score = NAMED_LINE_SCORE;
            }
            if line_score > best_line_score {
                (block.best_line, best_line_score) = (number, line_score);
            }
        }
        block.score += found.values().sum::<f32>();
        let mut own = lines[block.lines.clone()].iter();
        let first = own.find(|line| !line.trim().is_empty());
        if is_doc || first.is_none_or(|line| !line.starts_with([' ', '\t'])) {
            enclosing = if is_doc { 0.0 } else { found.values().sum() };
        } else {
            block.score = block.score.max(enclosing * MEMBER_SHARE);
        }
        scored.push(block);
    }
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
    let least = scored.first().map_or(0.0, |best| best.score * OF_BEST_MIN);
    scored.retain(|block| block.score > 0.0 && block.score >= least);
    scored
}

fn boosted_identifiers(line: &str, is_doc: bool) -> impl Iterator<Item = (&str, f32)> {
    let defined = definition(line);
    let is_heading = is_doc && line.starts_with('#');
    let is_aside = !is_doc && (is_import(line) || is_preamble(line));
    let plain = if is_aside { ASIDE_BOOST } else { 1.0 };
    identifiers(line).map(move |identifier| {
        let is_defined = is_heading || defined == Some(identifier);
        let boost = if is_defined { DEFINITION_BOOST } else { plain };
        (identifier, boost)
    })
}

/// Splits at headings, or at definitions together with the comments above them.
fn blocks(lines: &[&str], is_doc: bool) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut start = 0;
    for (number, line) in lines.iter().enumerate() {
        let length = number - start;
        let is_full =
            length >= 2 * BLOCK_LINES || (length >= BLOCK_LINES && line.trim().is_empty());
        let cut = if is_full || (is_doc && line.starts_with('#')) {
            number
        } else if !is_doc && definition(line).is_some() {
            let above = lines[start..number].iter().rev();
            number - above.take_while(|line| is_preamble(line)).count()
        } else {
            continue;
        };
        if cut >= start + BLOCK_LINES_MIN {
            blocks.push(start..cut);
            start = cut;
        }
    }
    blocks.push(start..lines.len());
    blocks
}

/// A comment, attribute or decorator.
fn is_preamble(line: &str) -> bool {
    line.trim_start().starts_with(['/', '#', '*', '@'])
}
