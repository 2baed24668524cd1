//! Finds the tests in a Rust file, and all else that only they see.

use std::ops::Range;

use regex::regex;
use tree_sitter::Node;

use crate::{
    cases::{Case, Marks, case},
    test_code::{TestCode, TestItem},
    text::{indent_at, words},
    tokens::{ancestors, children, field, parse, squeezed},
};

/// The attributes above a Rust item, nearest first.
fn attributes(item: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling)
        .filter(|it| !it.is_extra())
        .take_while(|it| it.kind() == "attribute_item")
}

fn with_attributes(item: Node) -> Range<usize> {
    attributes(item).last().unwrap_or(item).start_byte()..item.end_byte()
}

fn marks_test(attribute: &str) -> bool {
    let path = attribute.split(['(', ']', '=']).next().unwrap_or_default();
    let endings = ["test", "test_case", "quickcheck"];
    endings.iter().any(|it| path.ends_with(it))
}

/// The attributes above a node and at the start of its inside, all spelled as outer ones.
fn marks(node: Node, text: &str) -> Vec<String> {
    let inner = children(node).into_iter();
    let inner = inner.filter(|it| it.kind() == "inner_attribute_item");
    let spell = |it| squeezed(it, text).replacen("#!", "#", 1);
    attributes(node).chain(inner).map(spell).collect()
}

/// `any(test, …)` and `not(test)` mark code that the product uses too.
fn is_for_tests(node: Node, text: &str) -> bool {
    let only_in_tests = regex!(r"^#\[cfg\((test\)|all\((.*,)?test[,)])");
    let is_sign = |mark: &String| only_in_tests.is_match(mark) || marks_test(mark);
    marks(node, text).iter().any(is_sign)
}

fn is_test(node: Node, text: &str) -> bool {
    node.kind() == "function_item" && marks(node, text).iter().any(|it| marks_test(it))
}

fn items(parent: Node) -> impl Iterator<Item = Node> {
    let is_item = |it: &Node| !it.is_extra() && !it.kind().ends_with("attribute_item");
    children(parent).into_iter().filter(is_item)
}

pub(super) fn sections(root: Node, text: &str) -> Vec<Range<usize>> {
    let for_tests = items(root).filter(|item| is_for_tests(*item, text));
    for_tests.map(with_attributes).collect()
}

pub(super) fn find_case(node: Node, text: &str, known: &mut Marks) -> Option<Case> {
    if !is_test(node, text) {
        return None;
    }
    let name = node.child_by_field_name("name")?;
    let mut case = case(node, name, with_attributes(node), text);
    case.conditions = marks(node, text);
    if !case.conditions.iter().any(|it| it.starts_with("#[ignore")) {
        let start = node.start_byte();
        case.silencer = Some((start, format!("#[ignore]\n{}", indent_at(text, start))));
    }
    for around in ancestors(node) {
        if around.kind() == "mod_item" {
            case.scope.insert(0, field(around, "name", text)?.into());
        }
        let is_gate = |it: &String| it.starts_with("#[cfg(") && it != "#[cfg(test)]";
        let gates = || marks(around, text).into_iter().filter(is_gate).collect();
        let gates = known.entry(around.id()).or_insert_with(gates);
        case.conditions.extend_from_slice(gates);
    }
    case.is_gated = case.conditions.iter().any(|it| it.starts_with("#[cfg("));
    Some(case)
}

pub(super) fn read(text: &str, is_test_file: bool) -> TestCode {
    let tree = parse(tree_sitter_rust::LANGUAGE.into(), text);
    let mut code = TestCode::default();
    code.scope_ends.insert(String::new(), text.len());
    let mut waiting = vec![(tree.root_node(), String::new(), is_test_file)];
    while let Some((parent, scope, in_tests)) = waiting.pop() {
        let in_tests = in_tests || is_for_tests(parent, text);
        for node in items(parent) {
            let is_wanted = in_tests || is_for_tests(node, text);
            match (node.kind(), node.child_by_field_name("body")) {
                ("mod_item", Some(body)) => {
                    let name = field(node, "name", text).unwrap_or_default();
                    let inner = format!("{scope}{name}::");
                    let end = body.end_byte() - 1;
                    code.scope_ends.entry(inner.clone()).or_insert(end);
                    waiting.push((body, inner, is_wanted));
                }
                ("impl_item", Some(body)) if is_wanted => {
                    let header = &text[node.start_byte()..body.start_byte()];
                    let header = header.split("where").next().unwrap_or_default();
                    let scope = format!("{scope}{}::", header.trim());
                    // Methods count one by one, so that a mock can follow a trait that grows.
                    let methods = items(body).filter(|it| it.kind() == "function_item");
                    code.items
                        .extend(methods.filter_map(|it| item(it, &scope, ".", text)));
                }
                ("use_declaration", _) if in_tests => {
                    code.imports.push(text[whole(node, text)].to_owned());
                }
                _ if is_wanted => code.items.extend(item(node, &scope, "", text)),
                _ => {}
            }
        }
    }
    code.items.sort_by_key(|item| item.range.start);
    code
}

/// A definition goes by its name, and a macro's call by the macro and its first word.
fn item(node: Node, scope: &str, prefix: &str, text: &str) -> Option<TestItem> {
    let name = match node.kind() {
        "function_item" | "const_item" | "static_item" | "mod_item" | "macro_definition" => {
            format!("{prefix}{}", field(node, "name", text)?)
        }
        "macro_invocation" | "expression_statement" => {
            let (called, arguments) = text[node.byte_range()].split_once('!')?;
            format!("{called}!{}", words(arguments).next().unwrap_or_default())
        }
        _ => return None,
    };
    Some(TestItem {
        scope: scope.to_owned(),
        name,
        range: whole(node, text),
        is_test: prefix.is_empty() && is_test(node, text),
        is_module: node.kind() == "mod_item",
    })
}

/// With its documentation and a closing `;`, neither of which can stand alone.
fn whole(item: Node, text: &str) -> Range<usize> {
    let above = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let above = above.take_while(|it| it.is_extra() || it.kind() == "attribute_item");
    let own = above.filter(|it| !it.is_extra() || it.child_by_field_name("outer").is_some());
    let end = item.end_byte() + usize::from(text[item.end_byte()..].starts_with(';'));
    own.last().unwrap_or(item).start_byte()..end
}
