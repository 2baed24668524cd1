//! Code as a list of tokens, which stays the same when only comments or layout change.

use std::{borrow::Cow, ops::Range};

use tree_sitter::{Node, Parser, Tree};

/// Stands for the end of an indented block.
const DEDENT: &str = "\n";

pub(crate) struct Token<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) span: Range<usize>,
}

pub(crate) fn parse(grammar: tree_sitter::Language, text: &str) -> Tree {
    let mut parser = Parser::new();
    parser
        .set_language(&grammar)
        .expect("a test loads every grammar");
    parser
        .parse(text, None)
        .expect("a parser that has a grammar gives a tree")
}

pub(crate) fn field<'t>(node: Node, name: &str, text: &'t str) -> Option<&'t str> {
    Some(&text[node.child_by_field_name(name)?.byte_range()])
}

pub(crate) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

pub(crate) fn squeezed(node: Node, text: &str) -> String {
    texts(&tokens(node, text)).concat()
}

pub(crate) fn texts(tokens: &[Token]) -> Vec<String> {
    tokens.iter().map(|it| it.text.to_string()).collect()
}

/// The node and all that is inside it, in order, leaving out the inside of what `enters` refuses.
pub(crate) fn walk<'t>(root: Node<'t>, enters: impl Fn(Node) -> bool) -> Vec<Node<'t>> {
    let (mut found, mut waiting) = (Vec::new(), vec![root]);
    while let Some(node) = waiting.pop() {
        found.push(node);
        if enters(node) {
            let first = waiting.len();
            waiting.extend(node.children(&mut node.walk()));
            waiting[first..].reverse();
        }
    }
    found
}

pub(crate) fn kind_has(node: Node, parts: &[&str]) -> bool {
    parts.iter().any(|part| node.kind().contains(part))
}

pub(crate) fn ancestors(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(node.parent(), Node::parent)
}

pub(crate) fn is_string(node: Node) -> bool {
    let kind = node.kind();
    node.is_named()
        && (matches!(kind, "string" | "template_string" | "regex")
            || kind.ends_with("string_literal"))
}

/// A comment, or a string that stands alone, as Python's documentation does.
pub(crate) fn is_remark(node: Node) -> bool {
    let stands_alone = node.kind() == "expression_statement"
        && node.named_child_count() == 1
        && node.named_child(0).is_some_and(is_string);
    (node.is_extra() && !node.is_error()) || stands_alone
}

pub(crate) fn tokens<'a>(root: Node, text: &'a str) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut block_ends = Vec::new();
    let dedent = |at| Token {
        text: DEDENT.into(),
        span: at..at,
    };
    for node in walk(root, |it| !is_string(it) && !is_remark(it)) {
        let span = node.byte_range();
        while let Some(end) = block_ends.pop_if(|end| *end <= span.start) {
            tokens.push(dedent(end));
        }
        let code = &text[span.clone()];
        if node.kind() == "block" && !code.starts_with('{') {
            block_ends.push(span.end);
        }
        let is_leaf = node.child_count() == 0 || is_string(node);
        if !is_leaf || is_remark(node) || code == ";" || code.trim().is_empty() {
            continue;
        }
        // Its comma is all that makes a tuple of one.
        let is_single = || {
            node.parent()
                .is_some_and(|it| it.kind().starts_with("tuple") && it.named_child_count() == 1)
        };
        if matches!(code, ")" | "]" | "}")
            && tokens.last().is_some_and(|it| it.text == ",")
            && !is_single()
        {
            tokens.pop();
        }
        let text = match is_string(node) && code.ends_with('\'') {
            true => code.replace('\'', "\"").into(),
            false => code.into(),
        };
        tokens.push(Token { text, span });
    }
    tokens.extend(block_ends.into_iter().rev().map(dedent));
    tokens
}
