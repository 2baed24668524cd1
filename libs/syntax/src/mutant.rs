//! One small edit that ought to break some code.

use std::ops::Range;

use crate::text::spliced;

const SHOWN_CHARS_MAX: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    /// Counted from 1.
    pub line: usize,
    /// Such as "`+` made `-`".
    pub what: String,
    span: Range<usize>,
    replacement: String,
}

impl Mutant {
    /// Replaces `span` of `text`, and says so.
    pub fn swap(text: &str, span: Range<usize>, replacement: &str) -> Mutant {
        let (old, new) = (shown(&text[span.clone()]), shown(replacement));
        Mutant::new(text, span, replacement, format!("`{old}` made `{new}`"))
    }

    pub fn new(text: &str, span: Range<usize>, replacement: &str, what: String) -> Mutant {
        Mutant {
            line: text[..span.start].matches('\n').count() + 1,
            what,
            span,
            replacement: replacement.to_owned(),
        }
    }

    /// `text` is the one that the mutant was made from.
    pub fn apply(&self, text: &str) -> String {
        spliced(text, self.span.clone(), &self.replacement)
    }
}

pub(crate) fn shown(code: &str) -> String {
    let line = Vec::from_iter(code.split_whitespace()).join(" ");
    match line.char_indices().nth(SHOWN_CHARS_MAX) {
        Some((at, _)) => format!("{}…", &line[..at]),
        None => line,
    }
}
