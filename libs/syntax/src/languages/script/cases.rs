//! The tests that `it` and `test` declare.

use tree_sitter::Node;

use crate::{
    cases::{Case, Marks, case, title},
    tokens::{ancestors, children, field, is_string, squeezed},
};

pub(super) fn find_case(call: Node, text: &str, _: &mut Marks) -> Option<Case> {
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

fn options(arguments: &[Node], text: &str) -> Vec<String> {
    let objects = arguments.iter().filter(|it| it.kind() == "object");
    objects.map(|it| squeezed(*it, text)).collect()
}
