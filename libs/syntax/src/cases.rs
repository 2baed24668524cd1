//! The tests that a file spells out. Those that a macro or a loop makes, only a runner knows.

use std::{collections::HashMap, ops::Range};

use tree_sitter::Node;

use crate::{
    Language,
    language::field,
    text::{indent_at, moved},
    tokens::{ancestors, is_string, texts, tokens, walk},
};

/// The conditions that each node puts on the tests inside it, of which there may be thousands.
type Marks = HashMap<usize, Vec<String>>;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    /// The classes, modules or `describe` titles around it, outermost first.
    pub scope: Vec<String>,
    /// From its first decorator or attribute to the end of its body.
    pub range: Range<usize>,
    /// That text, moved to the margin.
    pub text: String,
    /// What may decide whether it runs: the marks on it and on all that is around it.
    pub conditions: Vec<String>,
    /// Its tokens, without its name.
    pub body: Vec<String>,
    /// It asks the runner to run nothing else.
    pub is_exclusive: bool,
    /// What to insert where, so that it does not run and the file still loads.
    pub silencer: Option<(usize, String)>,
}

impl Case {
    /// Whether the two differ in nothing but name, place, comments and layout.
    pub fn does_the_same_as(&self, other: &Case) -> bool {
        self.body == other.body && self.conditions == other.conditions
    }
}

impl Language {
    pub fn cases(self, text: &str) -> Vec<Case> {
        let tree = self.parse(text);
        let (mut cases, mut marks): (Vec<Case>, _) = (Vec::new(), Marks::new());
        for node in walk(tree.root_node(), |_| true) {
            let is_inside = |last: &Case| last.range.contains(&node.start_byte());
            if cases.last().is_some_and(is_inside) {
                continue;
            }
            cases.extend(match self {
                Language::Python => python(node, text, &mut marks),
                Language::JavaScript | Language::TypeScript | Language::Tsx => script(node, text),
                Language::Rust => rust(node, text, &mut marks),
                Language::Go => go(node, text),
            });
        }
        cases
    }

    /// The items at the top of a Rust file that only its tests see. Other languages have none.
    pub fn test_sections(self, text: &str) -> Vec<Range<usize>> {
        if self != Language::Rust {
            return Vec::new();
        }
        let tree = self.parse(text);
        let root = tree.root_node();
        let mut cursor = root.walk();
        let items = root.named_children(&mut cursor);
        let items = items.filter(|it| !it.is_extra() && it.kind() != "attribute_item");
        let for_tests = items.filter(|item| is_for_rust_tests(*item, text));
        for_tests.map(with_attributes).collect()
    }
}

fn case(node: Node, name: Node, range: Range<usize>, text: &str) -> Case {
    let mut body = tokens(node, text);
    body.retain(|token| !name.byte_range().contains(&token.span.start));
    Case {
        name: title(name, text),
        scope: Vec::new(),
        text: moved(text, range.clone(), ""),
        range,
        conditions: Vec::new(),
        body: texts(&body),
        is_exclusive: false,
        silencer: None,
    }
}

fn title(name: Node, text: &str) -> String {
    let code = &text[name.byte_range()];
    match code.get(1..code.len().saturating_sub(1)) {
        Some(inside) if is_string(name) => inside.replace('\\', ""),
        _ => code.to_owned(),
    }
}

fn squeezed(node: Node, text: &str) -> String {
    texts(&tokens(node, text)).concat()
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn python(node: Node, text: &str, known: &mut Marks) -> Option<Case> {
    let function = match node.kind() {
        "decorated_definition" => node.child_by_field_name("definition")?,
        _ => node,
    };
    let name = function.child_by_field_name("name")?;
    if function.kind() != "function_definition" || !text[name.byte_range()].starts_with("test") {
        return None;
    }
    let mut case = case(node, name, node.byte_range(), text);
    case.silencer = Some((name.start_byte(), "_".to_owned()));
    for around in ancestors(node) {
        match around.kind() {
            "function_definition" => return None,
            "class_definition" => case.scope.insert(0, field(around, "name", text)?.into()),
            _ => {}
        }
        let is_mark = |it: &Node| {
            let code = &text[it.byte_range()];
            it.kind() == "decorator"
                || code.starts_with("pytestmark")
                || code.starts_with("__test__")
        };
        let marks = known.entry(around.id()).or_insert_with(|| {
            let marks = children(around).into_iter().filter(is_mark);
            marks.map(|it| squeezed(it, text)).collect()
        });
        case.conditions.extend_from_slice(marks);
    }
    Some(case)
}

/// A call's function without arguments, such as `it.each`, and the node of its first name.
fn callee<'t>(call: Node<'t>, text: &str) -> Option<(String, Node<'t>)> {
    let mut node = call.child_by_field_name("function")?;
    let mut rest = String::new();
    loop {
        node = match node.kind() {
            "identifier" => return Some((format!("{}{rest}", &text[node.byte_range()]), node)),
            "call_expression" => node.child_by_field_name("function")?,
            "member_expression" => {
                rest = format!(".{}{rest}", field(node, "property", text)?);
                node.child_by_field_name("object")?
            }
            _ => return None,
        };
    }
}

fn is_suite(callee: &str) -> bool {
    let names = ["describe", "xdescribe", "fdescribe", "suite", "context"];
    callee.split('.').any(|part| names.contains(&part))
}

fn is_exclusive(callee: &str) -> bool {
    let marks = ["only", "fit", "fdescribe"];
    callee.split('.').any(|part| marks.contains(&part))
}

fn script(call: Node, text: &str) -> Option<Case> {
    let (called, root) = callee(call, text).filter(|_| call.kind() == "call_expression")?;
    let names = ["it", "test", "xit", "xtest", "fit", "specify"];
    let arguments = children(call.child_by_field_name("arguments")?);
    let name = *arguments.first()?;
    let is_titled = is_string(name) || arguments.len() > 1;
    if !names.contains(&&text[root.byte_range()]) || is_suite(&called) || !is_titled {
        return None;
    }
    let mut case = case(call, name, call.byte_range(), text);
    case.is_exclusive = is_exclusive(&called);
    let can_skip = matches!(&*called, "it" | "test" | "it.each" | "test.each");
    case.silencer = can_skip.then(|| (root.end_byte(), ".skip".to_owned()));
    case.conditions = options(&arguments, text);
    for suite in ancestors(call).filter(|it| it.kind() == "call_expression") {
        let Some((called, _)) = callee(suite, text).filter(|(it, _)| is_suite(it)) else {
            continue;
        };
        let arguments = children(suite.child_by_field_name("arguments")?);
        case.scope.insert(0, title(*arguments.first()?, text));
        case.is_exclusive |= is_exclusive(&called);
        case.conditions.extend(options(&arguments, text));
        if called.contains('.') || called.starts_with('x') {
            case.conditions.push(called);
        }
    }
    Some(case)
}

fn options(arguments: &[Node], text: &str) -> Vec<String> {
    let objects = arguments.iter().filter(|it| it.kind() == "object");
    objects.map(|it| squeezed(*it, text)).collect()
}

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
    ["test", "test_case", "quickcheck"]
        .iter()
        .any(|it| path.ends_with(it))
}

fn is_for_rust_tests(item: Node, text: &str) -> bool {
    attributes(item).map(|it| squeezed(it, text)).any(|mark| {
        let is_among_all = mark.starts_with("#[cfg(all(")
            && (mark.starts_with("#[cfg(all(test") || mark.ends_with(",test))]"));
        mark == "#[cfg(test)]" || is_among_all || marks_test(&mark)
    })
}

fn rust(node: Node, text: &str, known: &mut Marks) -> Option<Case> {
    if node.kind() != "function_item" {
        return None;
    }
    let own = Vec::from_iter(attributes(node).map(|it| squeezed(it, text)));
    if !own.iter().any(|it| marks_test(it)) {
        return None;
    }
    let (name, range) = (node.child_by_field_name("name")?, with_attributes(node));
    let mut case = case(node, name, range, text);
    if !own.iter().any(|it| it.starts_with("#[ignore")) {
        let start = node.start_byte();
        case.silencer = Some((start, format!("#[ignore]\n{}", indent_at(text, start))));
    }
    case.conditions = own;
    for around in ancestors(node) {
        if around.kind() == "mod_item" {
            case.scope.insert(0, field(around, "name", text)?.into());
        }
        let marks = known.entry(around.id()).or_insert_with(|| {
            let inner = children(around).into_iter();
            let inner = inner.filter(|it| it.kind() == "inner_attribute_item");
            let marks = attributes(around).chain(inner);
            let marks = marks.map(|it| squeezed(it, text).replacen("#!", "#", 1));
            marks
                .filter(|it| it.starts_with("#[cfg(") && it != "#[cfg(test)]")
                .collect()
        });
        case.conditions.extend_from_slice(marks);
    }
    Some(case)
}

fn go(node: Node, text: &str) -> Option<Case> {
    if !matches!(node.kind(), "function_declaration" | "method_declaration") {
        return None;
    }
    let name = node.child_by_field_name("name")?;
    let called = &text[name.byte_range()];
    let prefixes = ["Test", "Fuzz", "Example"];
    if called == "TestMain" || !prefixes.iter().any(|it| called.starts_with(it)) {
        return None;
    }
    let mut case = case(node, name, node.byte_range(), text);
    case.silencer = Some((name.start_byte(), "x".to_owned()));
    let header = text.lines().take_while(|it| !it.starts_with("package "));
    let tags = header.filter(|it| it.starts_with("//go:build") || it.starts_with("// +build"));
    case.conditions = tags.take(1).map(|it| it.trim().to_owned()).collect();
    // An example's assertion is a comment.
    if let Some((_, output)) = case.text.split_once("// Output:") {
        case.conditions.push(output.split_whitespace().collect());
    }
    Some(case)
}
