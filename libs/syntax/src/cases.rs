//! The tests that a file spells out. Those that a macro or a loop makes, only a runner knows.

use std::{collections::HashMap, ops::Range};

use tree_sitter::Node;

use crate::{
    text::moved,
    tokens::{is_string, texts, tokens},
};

/// The conditions that each node puts on the tests inside it, of which there may be thousands.
pub(crate) type Marks = HashMap<usize, Vec<String>>;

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
    /// One of those can leave it out of the build.
    pub is_gated: bool,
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

pub(crate) fn case(node: Node, name: Node, range: Range<usize>, text: &str) -> Case {
    let mut body = tokens(node, text);
    body.retain(|token| !name.byte_range().contains(&token.span.start));
    Case {
        name: title(name, text),
        scope: Vec::new(),
        text: moved(text, range.clone(), ""),
        range,
        conditions: Vec::new(),
        body: texts(&body),
        is_gated: false,
        is_exclusive: false,
        silencer: None,
    }
}

pub(crate) fn title(name: Node, text: &str) -> String {
    let code = &text[name.byte_range()];
    match code.get(1..code.len().saturating_sub(1)) {
        Some(inside) if is_string(name) => inside.replace('\\', ""),
        _ => code.to_owned(),
    }
}
