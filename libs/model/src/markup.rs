//! Separates a message's text into prose, thinking and calls.
//!
//! One pass from left to right decides what contains what: a call inside thinking or a quotation
//! is not a call, and `<think>` inside a call's arguments is not thinking.

use crate::ToolSpec;
use crate::written_call::{self, Attempt, OPEN_TAG};

const THINKING_TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];
/// Prose that ends so is about to show a call, not to make one.
const EXAMPLE_CUES: &[&str] = &[
    "for example",
    "an example",
    "for instance",
    "e.g.",
    "look like",
    "looks like",
    "look like this",
    "looks like this",
];

#[derive(Debug, Default)]
pub(crate) struct Content {
    pub(crate) prose: String,
    pub(crate) reasoning: String,
    pub(crate) attempts: Vec<Attempt>,
}

pub(crate) fn read(text: &str, tools: &[ToolSpec]) -> Content {
    let mut reader = Reader {
        text,
        rest: text,
        tools,
        content: Content::default(),
    };
    while let Some(next) = reader.rest.chars().next() {
        if !(reader.take_thinking() || reader.take_calls() || reader.take_quotation()) {
            reader.keep(next.len_utf8());
        }
    }
    let mut content = reader.content;
    content.prose = content.prose.trim().to_owned();
    content
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    tools: &'a [ToolSpec],
    content: Content,
}

impl<'a> Reader<'a> {
    fn take_thinking(&mut self) -> bool {
        for (open, close) in THINKING_TAGS {
            if let Some(inside) = self.rest.strip_prefix(open) {
                let (thought, rest) = inside.split_once(close).unwrap_or((inside, ""));
                self.content.reasoning.push_str(thought.trim());
                self.rest = rest;
                return true;
            }
            // Some templates open the block in the prompt, so all the text so far was thinking.
            if let Some(rest) = self.rest.strip_prefix(close)
                && self.content.reasoning.is_empty()
            {
                self.content = Content::default();
                self.content.reasoning.push_str(self.before().trim());
                self.rest = rest;
                return true;
            }
        }
        false
    }

    fn take_calls(&mut self) -> bool {
        if self.tools.is_empty() {
            return false;
        }
        let found = match self.rest.as_bytes().first() {
            Some(b'<') => self.marked_calls(),
            Some(b'{' | b'[') if self.at_line_start() => self.bare_calls(),
            Some(b'`') if self.content.prose.trim_start().is_empty() => self.fenced_calls(),
            _ => None,
        };
        let Some((attempts, rest)) = found else {
            return false;
        };
        if introduces_example(&self.content.prose) {
            self.keep(self.rest.len() - rest.len());
        } else {
            self.content.attempts.extend(attempts);
            self.rest = rest;
        }
        true
    }

    fn marked_calls(&self) -> Option<(Vec<Attempt>, &'a str)> {
        // The reply ended inside the opening tag.
        if self.rest.starts_with("<tool") && OPEN_TAG.starts_with(self.rest) {
            return written_call::tagged(OPEN_TAG, self.tools);
        }
        written_call::tagged(self.rest, self.tools)
            .or_else(|| written_call::xml(self.rest, self.tools))
    }

    /// JSON with prose on both sides is being talked about.
    fn bare_calls(&self) -> Option<(Vec<Attempt>, &'a str)> {
        let (attempts, rest) = written_call::bare(self.rest, self.tools)?;
        let following = rest.trim_start();
        let opens = self.content.prose.trim_start().is_empty();
        let closes = following.is_empty() || following.starts_with('{');
        (opens || closes).then_some((attempts, rest))
    }

    /// A code block is a quotation, unless it is the whole reply.
    fn fenced_calls(&self) -> Option<(Vec<Attempt>, &'a str)> {
        let (_language, code) = self.rest.strip_prefix("```")?.split_once('\n')?;
        let code = code.trim_start();
        let (attempts, rest) = written_call::tagged(code, self.tools)
            .or_else(|| written_call::xml(code, self.tools))
            .or_else(|| written_call::bare(code, self.tools))?;
        matches!(rest.trim(), "" | "```").then_some((attempts, ""))
    }

    fn take_quotation(&mut self) -> bool {
        let length = match self.rest.as_bytes().first() {
            Some(b'>') if self.at_line_start() => self.rest.find('\n').unwrap_or(self.rest.len()),
            Some(b'`') => code_length(self.rest, '`'),
            Some(b'~') if self.rest.starts_with("~~~") => code_length(self.rest, '~'),
            _ => return false,
        };
        self.keep(length);
        true
    }

    fn keep(&mut self, length: usize) {
        let (kept, rest) = self.rest.split_at(length);
        self.content.prose.push_str(kept);
        self.rest = rest;
    }

    fn before(&self) -> &'a str {
        &self.text[..self.text.len() - self.rest.len()]
    }

    fn at_line_start(&self) -> bool {
        let prose = self.content.prose.trim_end_matches([' ', '\t']);
        prose.is_empty() || prose.ends_with('\n')
    }
}

/// The length of the code block or code span that `text` starts with.
fn code_length(text: &str, mark: char) -> usize {
    let inside = text.trim_start_matches(mark);
    let fence = &text[..text.len() - inside.len()];
    let is_block = fence.len() >= 3;
    match inside.find(fence) {
        Some(end) if is_block || !inside[..end].contains("\n\n") => end + 2 * fence.len(),
        None if is_block => text.len(),
        // A stray backtick quotes nothing.
        _ => fence.len(),
    }
}

fn introduces_example(prose: &str) -> bool {
    const TAIL_BYTES: usize = 64;
    let tail = &prose[prose.ceil_char_boundary(prose.len().saturating_sub(TAIL_BYTES))..];
    let mut opening_quote = tail.chars().rev();
    if opening_quote.next().is_some_and(|c| "\"'“‘".contains(c))
        && opening_quote.next().is_none_or(char::is_whitespace)
    {
        return true;
    }
    let tail = tail.to_lowercase();
    let lead_in = tail.trim_end().trim_end_matches([':', ',']);
    lead_in.lines().last() == Some("example")
        || EXAMPLE_CUES.iter().any(|cue| lead_in.ends_with(cue))
}

#[cfg(test)]
mod tests;
