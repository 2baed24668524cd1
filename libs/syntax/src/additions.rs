//! Tells code that was only added to from code that was rewritten.

use std::{collections::BTreeSet, sync::LazyLock};

use tree_sitter::Node;

use crate::{
    Language,
    reading::Kind,
    text::{identifiers, words},
    tokens::{ancestors, field, is_remark, is_string, kind_has, texts, tokens, walk},
};

/// Below this, nodes are compared whole, so that no input can exhaust the stack.
const DEPTH_MAX: usize = 100;

/// One language's code may well set up another's tests, so the names of all count in each.
static REACHING: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let lists = Language::families().map(|it| it.tests.reaching);
    lists.flat_map(words).collect()
});

/// What a text has that an earlier one, all of which it keeps, had not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Addition {
    /// It can leave an old function before the old code in it has run.
    pub cuts_short: bool,
    /// It defines a name that the old code uses.
    pub shadows: bool,
    /// It may replace code or settings outside itself.
    pub reaches_out: bool,
}

impl Language {
    /// `None` if something of `before` was changed or removed.
    pub fn addition(self, before: &str, after: &str) -> Option<Addition> {
        let (old, new) = (self.parse(before), self.parse(after));
        let mut comparison = Comparison {
            lists: identifiers(self.dialect().lists),
            before,
            after,
            added: Vec::new(),
        };
        if !comparison.keeps(old.root_node(), new.root_node(), 0) {
            return None;
        }
        let used = BTreeSet::from_iter(self.tokens(before));
        let is_import = |node: &Node| self.read(*node, after, "").kind == Kind::Import;
        let nodes = walk(new.root_node(), |_| true);
        let imports = nodes.into_iter().filter(is_import);
        let imported = BTreeSet::from_iter(imports.flat_map(|it| words(&after[it.byte_range()])));
        let cases = self.cases(after);
        let overlaps_case = |node: Node| {
            let next = cases.partition_point(|case| case.range.end <= node.start_byte());
            let next = cases.get(next);
            next.is_some_and(|case| case.range.start < node.end_byte())
        };
        let mut addition = Addition::default();
        for node in comparison.added {
            let inside = walk(node, |_| true);
            addition.cuts_short |= inside.iter().any(|it| leaves(*it, node));
            addition.shadows |= self.defines_one_of(node, after, &used);
            let reaches = |it: &Node| reaches_out(*it, after, &imported, overlaps_case(*it));
            addition.reaches_out |= inside.iter().any(reaches);
            // A call at the top of a file runs before any test does.
            let first = node.named_child(0);
            let is_call = first.is_some_and(|it| it.kind().starts_with("call"));
            let is_at_top = node.parent() == Some(new.root_node());
            addition.reaches_out |= is_at_top
                && node.kind() == "expression_statement"
                && is_call
                && !overlaps_case(node);
        }
        Some(addition)
    }

    fn defines_one_of(self, node: Node, text: &str, used: &BTreeSet<String>) -> bool {
        let is_member = ancestors(node).any(|it| it.kind().starts_with("class_"));
        let reading = self.read(node, text, "");
        match reading.kind {
            Kind::Definition | Kind::Variable => !is_member && used.contains(&reading.name),
            Kind::Import => {
                let code = &text[node.byte_range()];
                let bound = code.rsplit_once("import ").map_or(code, |(_, it)| it);
                let bound = bound.split(['=', '"', '\'']).next().unwrap_or_default();
                let keywords = ["const", "let", "var", "from", "as", "use", "type"];
                words(bound).any(|it| !keywords.contains(&it) && used.contains(it))
            }
            Kind::Test | Kind::Other => false,
        }
    }
}

struct Comparison<'a, 't> {
    lists: BTreeSet<&'a str>,
    before: &'a str,
    after: &'a str,
    added: Vec<Node<'t>>,
}

impl<'t> Comparison<'_, 't> {
    fn keeps(&mut self, old: Node, new: Node<'t>, depth: usize) -> bool {
        if old.kind() != new.kind() {
            return false;
        }
        let is_list = self.lists.contains(old.kind());
        if (old.child_count() == 0 && !is_list) || is_string(old) || depth == DEPTH_MAX {
            return texts(&tokens(old, self.before)) == texts(&tokens(new, self.after));
        }
        // In a macro's call only whole rows of a table can be told from a changed expression.
        let is_open = is_list && (old.kind() != "token_tree" || self.is_table(new));
        let known = self.added.len();
        let mut wanted = parts(old).into_iter().peekable();
        let mut is_kept = true;
        for part in parts(new) {
            let kept = wanted.next_if(|it| self.keeps(*it, part, depth + 1));
            if kept.is_none() {
                self.added.push(part);
                is_kept = is_open;
            }
            if !is_kept {
                break;
            }
        }
        is_kept &= wanted.peek().is_none();
        if !is_kept {
            self.added.truncate(known);
        }
        is_kept
    }

    fn is_table(&self, node: Node) -> bool {
        self.after[node.byte_range()].starts_with('[')
    }
}

fn parts(node: Node) -> Vec<Node> {
    let mut parts = Vec::from_iter(node.children(&mut node.walk()));
    parts.retain(|it| !is_remark(*it) && !matches!(it.kind(), "," | ";" | "\n"));
    parts
}

/// Whether `node` jumps out of the function or loop that `added` was put into.
fn leaves(node: Node, added: Node) -> bool {
    let jumps = matches!(node.kind(), "return" | "continue" | "break");
    let mut own = ancestors(node).take_while(|it| Some(*it) != added.parent());
    jumps && !own.any(|it| kind_has(it, &["func", "method", "closure"]))
}

fn reaches_out(node: Node, text: &str, imported: &BTreeSet<&str>, is_in_test: bool) -> bool {
    let code = &text[node.byte_range()];
    if node.kind().ends_with("identifier") {
        return REACHING.contains(code) || code.starts_with("pytest_");
    }
    let target = field(node, "left", text).filter(|_| node.kind().contains("assignment"));
    let owner = target.and_then(|it| it.split_once(['.', '[', '(']));
    owner.is_some_and(|(owner, rest)| {
        let is_shared = imported.contains(owner)
            || matches!(owner, "global" | "globalThis" | "require" | "window");
        let is_own = is_in_test || matches!(owner, "self" | "cls" | "this" | "exports" | "module");
        let sets_attribute = target.is_some_and(|it| !it.ends_with(']'));
        (is_shared || (sets_attribute && !is_own)) && !rest.starts_with("environ")
    })
}
