//! What one node of a file defines.

use tree_sitter::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A function, a class, a type or an `impl` block.
    Definition,
    Test,
    Variable,
    Import,
    /// A statement that defines nothing.
    Other,
}

/// What a node is, what it is called, and the node that holds its members.
pub(crate) struct Reading<'a> {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) body: Option<Node<'a>>,
}

pub(crate) fn plain<'a>(kind: Kind, name: &str) -> Reading<'a> {
    Reading {
        kind,
        name: name.to_owned(),
        body: None,
    }
}

pub(crate) fn with_members<'a>(kind: Kind, name: &str, node: Node<'a>) -> Reading<'a> {
    Reading {
        body: node.child_by_field_name("body"),
        ..plain(kind, name)
    }
}

pub(crate) fn test_if(is_test: bool) -> Kind {
    if is_test {
        Kind::Test
    } else {
        Kind::Definition
    }
}
