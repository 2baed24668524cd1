//! What has changed in a file's code, and the ways to break just that.

use std::{
    collections::BTreeMap,
    ops::{Range, RangeInclusive},
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use tree_sitter::Node;

use crate::{
    Language, Mutant,
    functions::{Function, functions},
    slips::is_worth_entering,
    tokens::{Token, is_string, texts, tokens, walk},
};

/// After this the diff is coarser, and more lines count as changed.
const DIFF_TIME_MAX: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct CodeChange {
    pub functions: Vec<ChangedFunction>,
    /// Slips on the changed lines: the best of each line, then the second best, and so on.
    pub slips: Vec<Mutant>,
}

#[derive(Debug)]
pub struct ChangedFunction {
    pub name: String,
    /// Its class or type, if any.
    pub owner: String,
    pub lines: RangeInclusive<usize>,
    pub stubs: Vec<Mutant>,
    /// To be tried only if no stub compiles.
    pub panic: Option<Mutant>,
    pub is_new: bool,
    /// Puts the old body back.
    pub undo: Option<Mutant>,
}

impl Language {
    /// `None` if only comments, layout or tests differ.
    pub fn change(self, before: &str, after: &str) -> Option<CodeChange> {
        let (old_tree, new_tree) = (self.parse(before), self.parse(after));
        let (old_root, new_root) = (old_tree.root_node(), new_tree.root_node());
        let old_tokens = self.without_tests(tokens(old_root, before), before);
        let new_tokens = self.without_tests(tokens(new_root, after), after);
        let mut changed = differing(&old_tokens, &new_tokens)?;

        let kinds = self.dialect().functions;
        let old_functions = functions(kinds, old_root, before);
        let mut change = CodeChange::default();
        let mut unclaimed = changed.clone();
        // Inner functions come later in the file, and have the first claim.
        for function in functions(kinds, new_root, after).iter().rev() {
            let range = function.node.byte_range();
            let is_inside = |span: &Range<usize>| range.contains(&span.start);
            if unclaimed.extract_if(.., |it| is_inside(it)).count() == 0 {
                continue;
            }
            let is_namesake =
                |old: &&Function| old.name == function.name && old.owner == function.owner;
            let namesakes = Vec::from_iter(old_functions.iter().filter(is_namesake));
            let code = texts(&tokens(function.node, after));
            let is_same = |old: &&Function| texts(&tokens(old.node, before)) == code;
            if namesakes.iter().any(is_same) {
                changed.retain(|span| !is_inside(span));
                continue;
            }
            let old = namesakes.first().map(|old| &before[old.node.byte_range()]);
            let breakable = self.breakable(function, old, after);
            change.functions.insert(0, breakable);
        }

        let ends = Vec::from_iter(after.match_indices('\n').map(|(at, _)| at));
        let line_of = |span: &Range<usize>| ends.partition_point(|end| *end < span.start) + 1;
        let lines = Vec::from_iter(changed.iter().map(line_of));
        let enters = |node: Node| !is_string(node) && is_worth_entering(node, after);
        let mut by_line: BTreeMap<usize, Vec<(u8, Mutant)>> = BTreeMap::new();
        for node in walk(new_root, enters) {
            let line = node.start_position().row + 1;
            if lines.binary_search(&line).is_ok()
                && (is_worth_entering(node, after) || node.kind().starts_with("import"))
            {
                let slip = self.slip(node, after);
                by_line.entry(line).or_default().extend(slip);
            }
        }
        let mut slips = Vec::new();
        for mut of_line in by_line.into_values() {
            of_line.sort_by_key(|(rank, _)| *rank);
            slips.extend(of_line.into_iter().enumerate());
        }
        slips.sort_by_key(|(round, (rank, _))| (*round, *rank));
        change.slips = slips.into_iter().map(|(_, (_, slip))| slip).collect();
        Some(change)
    }

    fn breakable(self, function: &Function, old: Option<&str>, text: &str) -> ChangedFunction {
        let node = function.node;
        let header = &text[node.start_byte()..function.body.start_byte()];
        // With another signature, any call at all would tell the two apart.
        let undo = old.filter(|old| old.starts_with(header)).map(|old| {
            let what = format!("`{}` put back as it was", function.name);
            Mutant::new(text, node.byte_range(), old, what)
        });
        ChangedFunction {
            name: function.name.clone(),
            owner: function.owner.clone(),
            lines: node.start_position().row + 1..=node.end_position().row + 1,
            stubs: self.stubs(function, text),
            panic: self.panicking(function, text),
            is_new: old.is_none(),
            undo,
        }
    }

    fn without_tests<'a>(self, mut tokens: Vec<Token<'a>>, text: &str) -> Vec<Token<'a>> {
        let mut tests = self.test_sections(text);
        if self.inline_tests().is_some() {
            tests.extend(self.cases(text).into_iter().map(|case| case.range));
        }
        tokens.retain(|token| !tests.iter().any(|it| it.contains(&token.span.start)));
        tokens
    }
}

/// The new tokens, in order, and the token before each gap. `None` if there is no difference.
fn differing(old: &[Token], new: &[Token]) -> Option<Vec<Range<usize>>> {
    let (old_texts, new_texts) = (texts(old), texts(new));
    if old_texts == new_texts {
        return None;
    }
    let deadline = Some(Instant::now() + DIFF_TIME_MAX);
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &old_texts, &new_texts, deadline);
    let mut spans = Vec::new();
    for step in steps {
        let range = step.new_range();
        let range = match step.tag() {
            DiffTag::Equal => continue,
            DiffTag::Delete => range.start.saturating_sub(1)..range.start,
            DiffTag::Insert | DiffTag::Replace => range,
        };
        let tokens = new.get(range).unwrap_or_default().iter();
        spans.extend(tokens.map(|token| match token.span.is_empty() {
            // The end of a block belongs to its last character.
            true => token.span.start.saturating_sub(1)..token.span.end,
            false => token.span.clone(),
        }));
    }
    spans.sort_by_key(|span| span.start);
    Some(spans)
}
