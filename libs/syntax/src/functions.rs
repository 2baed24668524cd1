//! The functions of a file, at any depth.

use tree_sitter::Node;

use crate::{
    text::identifiers,
    tokens::{ancestors, field, walk},
};

pub(crate) struct Function<'t> {
    pub(crate) node: Node<'t>,
    pub(crate) body: Node<'t>,
    pub(crate) name: String,
    /// The class, type or function that it belongs to, if any.
    pub(crate) owner: String,
}

impl Function<'_> {
    /// Whether its body is one expression, as a lambda's is.
    pub(crate) fn is_expression(&self) -> bool {
        !self.body.kind().ends_with("block")
    }

    /// For a language without declared types: `nothing`, and `something` if it returns a value.
    pub(crate) fn untyped_values(&self, nothing: &str, something: &str) -> Vec<String> {
        let gives_value = |it: &Node| it.kind() == "return_statement" && it.named_child_count() > 0;
        match self.is_expression() || walk(self.body, |_| true).iter().any(gives_value) {
            true => vec![nothing.to_owned(), something.to_owned()],
            false => vec![nothing.to_owned()],
        }
    }
}

/// A function with no name counts only where no other function holds it.
pub(crate) fn functions<'t>(kinds: &str, root: Node<'t>, text: &str) -> Vec<Function<'t>> {
    let kinds = identifiers(kinds);
    let is_function = |node: &Node| node.is_named() && kinds.contains(node.kind());
    let function = |node: Node<'t>| {
        let name = name(node, text);
        if name.is_none() && ancestors(node).any(|it| is_function(&it)) {
            return None;
        }
        Some(Function {
            node,
            body: node.child_by_field_name("body")?,
            name: name.unwrap_or("(unnamed)").to_owned(),
            owner: owner(node, text).unwrap_or_default().to_owned(),
        })
    };
    let nodes = walk(root, |_| true).into_iter();
    nodes.filter(is_function).filter_map(function).collect()
}

fn name<'a>(node: Node, text: &'a str) -> Option<&'a str> {
    let parent = node.parent()?;
    let bound = || match parent.kind() {
        "variable_declarator" | "public_field_definition" => field(parent, "name", text),
        "assignment_expression" | "assignment" => field(parent, "left", text)?.rsplit('.').next(),
        "pair" => field(parent, "key", text),
        _ => None,
    };
    field(node, "name", text).or_else(bound)
}

fn owner<'a>(node: Node, text: &'a str) -> Option<&'a str> {
    let receiver = node.child_by_field_name("receiver");
    let receiver = receiver.and_then(|it| field(it.named_child(0)?, "type", text));
    let around = |it: Node| match it.kind() {
        "impl_item" => field(it, "type", text)?.split('<').next(),
        _ => field(it, "name", text).filter(|_| it.child_by_field_name("body").is_some()),
    };
    let owner = receiver.or_else(|| ancestors(node).find_map(around));
    owner.map(|it| it.trim_start_matches('*'))
}
