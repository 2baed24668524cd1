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
        let what = format!(
            "`{}` made `{}`",
            shown(&text[span.clone()]),
            shown(replacement)
        );
        Mutant::new(text, span, replacement, what)
    }

    pub fn new(text: &str, span: Range<usize>, replacement: &str, what: String) -> Mutant {
        Mutant {
            line: line_of(text, span.start),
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

fn line_of(text: &str, at: usize) -> usize {
    let before = &text.as_bytes()[..at];
    before.iter().filter(|byte| **byte == b'\n').count() + 1
}

pub(crate) fn shown(code: &str) -> String {
    let line = Vec::from_iter(code.split_whitespace()).join(" ");
    match line.char_indices().nth(SHOWN_CHARS_MAX) {
        Some((at, _)) => format!("{}…", &line[..at]),
        None => line,
    }
}
