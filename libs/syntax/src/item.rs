//! A file as a list of its definitions, each with its members.

use std::{collections::BTreeSet, ops::Range};

use tree_sitter::Node;

use crate::{
    Language,
    reading::{Kind, Reading},
    text::indent_at,
};

/// Deeper definitions are part of the one around them.
const DEPTH_MAX: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) span: Range<usize>,
    /// Where the comments and attributes above it start.
    pub(crate) start: usize,
    pub(crate) members: Vec<Item>,
}

impl Item {
    pub(crate) fn whole(&self) -> Range<usize> {
        self.start..self.span.end
    }

    pub(crate) fn is_named(&self) -> bool {
        !self.name.is_empty()
    }
}

/// Each item, followed by its members and theirs.
pub(crate) fn all(items: &[Item]) -> Vec<&Item> {
    let mut found = Vec::new();
    for item in items {
        found.push(item);
        found.extend(all(&item.members));
    }
    found
}

impl Language {
    pub(crate) fn items(self, text: &str) -> Vec<Item> {
        self.items_in(self.parse(text).root_node(), text, 1)
    }

    fn items_in(self, parent: Node, text: &str, depth: usize) -> Vec<Item> {
        let mut items = Vec::new();
        let mut preamble: Option<Range<usize>> = None;
        for node in parent.named_children(&mut parent.walk()) {
            let from = node.start_byte();
            let span = from..from + text[node.byte_range()].trim_end().len();
            let is_adjacent =
                |above: &Range<usize>| text[above.end..from].matches('\n').count() < 2;
            let above = preamble.take().filter(is_adjacent);
            let start = above.map_or(from, |above| above.start);
            if node.is_extra() || node.kind() == "attribute_item" {
                let line = text[..from].rsplit('\n').next().unwrap_or_default();
                preamble = (line == indent_at(text, from)).then_some(start..span.end);
                continue;
            }
            let Reading { kind, name, body } = self.read(node, text, &text[start..from]);
            let body = body.filter(|_| depth < DEPTH_MAX);
            items.push(Item {
                kind,
                name,
                span,
                start,
                members: body.map_or_else(Vec::new, |body| self.items_in(body, text, depth + 1)),
            });
        }
        items
    }

    /// What the file defines at its top level, tests aside.
    pub fn names(self, text: &str) -> BTreeSet<String> {
        let items = self.items(text).into_iter();
        let defined = items.filter(|item| matches!(item.kind, Kind::Definition | Kind::Variable));
        defined.map(|item| item.name).collect()
    }

    /// Each function, method and type but the tests: its first line from its name on.
    pub fn signatures(self, text: &str) -> BTreeSet<String> {
        let items = self.items(text);
        let mut definitions = all(&items);
        definitions.retain(|item| item.kind == Kind::Definition);
        let signature = |item: &&Item| {
            let code = &text[item.span.clone()];
            let line = code[code.find(&item.name)?..].lines().next()?;
            Some(line.trim_end_matches([' ', '{', ':']).to_owned())
        };
        definitions.iter().filter_map(signature).collect()
    }

    /// Whether something has this name, at any depth.
    pub fn defines(self, text: &str, name: &str) -> bool {
        all(&self.items(text)).iter().any(|item| item.name == name)
    }
}
