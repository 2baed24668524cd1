//! The part of a long file that is worth showing: whole definitions, in their classes.

use crate::{
    Language,
    item::{Item, all},
    reading::Kind,
    text::indent_at,
};

const IMPORTS_BYTES_MAX: usize = 400;

impl Language {
    /// The imports, and the definitions on `lines` (from 0, best first) that fit in `bytes`. The
    /// first is shown even if it takes twice that.
    pub fn excerpt(self, text: &str, lines: &[usize], bytes: usize) -> String {
        let items = self.items(text);
        let is_leaf = |item: &&Item| item.members.is_empty() && item.is_named();
        let leaves = Vec::from_iter(all(&items).into_iter().filter(is_leaf));
        let ends = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end));
        let at_line = |line: &usize| {
            let start = line.checked_sub(1).map_or(Some(&0), |it| ends.get(it))?;
            leaves.iter().find(|leaf| leaf.span.end > *start)
        };
        let (mut chosen, mut used) = (Vec::new(), 0);
        let example = leaves.last().filter(|_| lines.is_empty());
        for leaf in lines.iter().filter_map(at_line).chain(example) {
            let room = if chosen.is_empty() { bytes * 2 } else { bytes };
            if !chosen.contains(&leaf.start) && used + leaf.whole().len() <= room {
                used += leaf.whole().len();
                chosen.push(leaf.start);
            }
        }
        let mut shown = String::new();
        for import in items.iter().filter(|item| item.kind == Kind::Import) {
            if shown.len() + import.span.len() < IMPORTS_BYTES_MAX {
                shown += &format!("{}\n", &text[import.span.clone()]);
            }
        }
        let shown = format!("{shown}\n{}", self.render(text, &items, &chosen));
        shown.trim().to_owned()
    }

    /// The lines, from 0, on which tests start.
    pub fn test_lines(self, text: &str) -> Vec<usize> {
        let items = self.items(text);
        let mut tests = all(&items);
        tests.retain(|item| item.kind == Kind::Test && item.members.is_empty());
        let ends = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end));
        let line = |test: &&Item| ends.partition_point(|end| *end < test.span.start);
        tests.iter().map(line).collect()
    }

    fn render(self, text: &str, items: &[Item], chosen: &[usize]) -> String {
        let mut parts = Vec::new();
        for item in items {
            let indent = indent_at(text, item.start);
            let members = self.render(text, &item.members, chosen);
            if chosen.contains(&item.start) {
                parts.push(format!("{indent}{}", &text[item.whole()]));
            } else if !members.is_empty()
                && let (Some(first), Some(last)) = (item.members.first(), item.members.last())
            {
                let head = text[item.span.start..first.start].trim_end();
                let tail = text.get(last.span.end..item.span.end).unwrap_or_default();
                parts.push(format!("{indent}{head}\n{members}{tail}"));
            }
        }
        parts.join("\n\n")
    }
}
