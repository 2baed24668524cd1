//! Finds secret values in text and replaces them with their names.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use std::iter::successors;
use std::sync::Arc;

use memchr::memmem::Finder;

use crate::VALUE_BYTES_MIN;
use crate::spellings::spellings;

/// Replaces each value, also JSON-escaped, URL-encoded or in base64, with `[secret NAME]`.
#[derive(Clone, Default)]
pub struct Masker {
    patterns: Arc<[Pattern]>,
}

struct Pattern {
    name: String,
    finder: Finder<'static>,
}

struct Hit<'a> {
    start: usize,
    end: usize,
    name: &'a str,
}

impl Masker {
    /// Takes (name, value) pairs. A value that the vault would refuse as too short is left out:
    /// it can only be a setting from the environment, such as `DEBUG=1`.
    pub fn new(secrets: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut patterns = Vec::new();
        for (name, value) in secrets {
            let value = value.trim();
            if value.len() < VALUE_BYTES_MIN {
                continue;
            }
            patterns.extend(spellings(value).iter().map(|spelling| Pattern {
                name: name.clone(),
                finder: Finder::new(spelling).into_owned(),
            }));
        }
        let patterns = patterns.into();
        Self { patterns }
    }

    pub fn mask(&self, text: &str) -> String {
        let mut stream = self.stream();
        stream.pending.extend(text.as_bytes());
        String::from_utf8_lossy(&stream.finish()).into_owned()
    }

    /// Overwrites each value with stars. The length stays, so an encoded message stays whole.
    pub fn blank(&self, bytes: &[u8]) -> Vec<u8> {
        let mut blanked = bytes.to_vec();
        for hit in self.hits(bytes) {
            blanked[hit.start..hit.end].fill(b'*');
        }
        blanked
    }

    /// The name of a secret that `bytes` contain.
    pub fn find(&self, bytes: &[u8]) -> Option<&str> {
        self.patterns
            .iter()
            .find(|pattern| pattern.finder.find(bytes).is_some())
            .map(|pattern| pattern.name.as_str())
    }

    pub fn stream(&self) -> MaskStream {
        MaskStream {
            masker: self.clone(),
            pending: Vec::new(),
            handled: 0,
        }
    }

    /// Overlapping hits too, or masking one secret could leave the rest of another.
    fn hits(&self, bytes: &[u8]) -> Vec<Hit<'_>> {
        let mut hits = Vec::new();
        for Pattern { name, finder } in self.patterns.iter() {
            let find_from = |from: usize| finder.find(&bytes[from..]).map(|at| from + at);
            for start in successors(find_from(0), |last| find_from(last + 1)) {
                let end = start + finder.needle().len();
                hits.push(Hit { start, end, name });
            }
        }
        hits.sort_by_key(|hit| (hit.start, Reverse(hit.end)));
        hits
    }

    fn longest_pattern(&self) -> usize {
        let lengths = self.patterns.iter().map(|it| it.finder.needle().len());
        lengths.max().unwrap_or(0)
    }
}

impl fmt::Debug for Masker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: BTreeSet<_> = self.patterns.iter().map(|it| &it.name).collect();
        formatter.debug_tuple("Masker").field(&names).finish()
    }
}

/// Masks bytes that arrive in pieces. What it returns may be cut anywhere.
pub struct MaskStream {
    masker: Masker,
    pending: Vec<u8>,
    /// How much of `pending` has been returned already, as it was or under a mask.
    handled: usize,
}

impl MaskStream {
    /// Holds back the last few bytes, which could be the start of a value.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.pending.extend(bytes);
        let held_back = self.masker.longest_pattern();
        self.release(self.pending.len().saturating_sub(held_back))
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.release(self.pending.len())
    }

    /// Any value that starts before `end` must be wholly in `pending`.
    fn release(&mut self, end: usize) -> Vec<u8> {
        let mut masked = Vec::with_capacity(end);
        let hits = self.masker.hits(&self.pending);
        for hit in hits.iter().take_while(|hit| hit.start < end) {
            if hit.start >= self.handled {
                masked.extend(&self.pending[self.handled..hit.start]);
                masked.extend(format!("[secret {}]", hit.name).as_bytes());
            }
            self.handled = self.handled.max(hit.end);
        }
        masked.extend(&self.pending[self.handled.min(end)..end]);
        self.pending.drain(..end);
        self.handled = self.handled.saturating_sub(end);
        masked
    }
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

    use super::*;

    const VALUE: &str = "made up/\"key\"+?>~";

    fn masker(secrets: &[(&str, &str)]) -> Masker {
        let owned = |(name, value): &(&str, &str)| (name.to_string(), value.to_string());
        Masker::new(secrets.iter().map(owned))
    }

    #[test]
    fn each_spelling_is_masked_and_found() {
        let masker = masker(&[("KEY", VALUE)]);
        for spelling in [
            VALUE,
            r#"made up/\"key\"+?>~"#,
            r#"made up\/\"key\"+?>~"#,
            "made%20up%2F%22key%22%2B%3F%3E~",
            "made%20up/%22key%22%2B%3F%3E~",
            "made+up%2F%22key%22%2B%3F%3E%7E",
            &STANDARD.encode(VALUE),
        ] {
            assert_eq!(masker.mask(&format!("é {spelling}.")), "é [secret KEY].");
            assert_eq!(masker.find(spelling.as_bytes()), Some("KEY"));
        }
        assert_eq!(masker.find(b"made up\xff"), None);
    }

    #[test]
    fn base64_is_found_at_every_offset() {
        let masker = masker(&[("KEY", VALUE)]);
        for user in ["", "a:", "ab:", "abc:"] {
            for engine in [STANDARD, URL_SAFE_NO_PAD] {
                let encoded = engine.encode(format!("{user}{VALUE}\n"));
                assert_eq!(masker.find(encoded.as_bytes()), Some("KEY"), "{encoded}");
            }
        }
    }

    #[test]
    fn base64_is_found_across_a_line_break() {
        let value = "made-up-".repeat(10);
        let mut encoded = STANDARD.encode(&value);
        encoded.insert(76, '\n');
        let masked = masker(&[("KEY", &value)]).mask(&encoded);
        assert_eq!(masked, "[secret KEY]0=");
    }

    #[test]
    fn overlapping_values_leave_nothing() {
        let masker = masker(&[
            ("A", "made-up-1"),
            ("B", "made-up-12"),
            ("C", "12-and-more"),
        ]);
        assert_eq!(masker.mask("<made-up-12>"), "<[secret B]>");
        assert_eq!(masker.mask("<made-up-12-and-more>"), "<[secret B]>");
    }

    #[test]
    fn pieces_of_any_size_give_the_same_text() {
        let masker = masker(&[("KEY", VALUE), ("RUN", "aaaaaaaa")]);
        let run = "a".repeat(99);
        let text = format!("{VALUE}{VALUE} made up {run} {VALUE}");
        let want = "[secret KEY][secret KEY] made up [secret RUN] [secret KEY]";
        for size in 1..=text.len() {
            let mut stream = masker.stream();
            let pieces = text.as_bytes().chunks(size);
            let mut masked: Vec<u8> = pieces.flat_map(|piece| stream.push(piece)).collect();
            masked.extend(stream.finish());
            assert_eq!(String::from_utf8(masked).unwrap(), want, "{size}");
        }
    }

    #[test]
    fn short_settings_are_not_masked() {
        let masker = masker(&[("DEBUG", "1"), ("EMPTY", "")]);
        assert_eq!(masker.mask("1 passed"), "1 passed");
    }

    #[test]
    fn debug_shows_only_names() {
        let shown = format!("{:?}", masker(&[("KEY", VALUE)]));
        assert_eq!(shown, r#"Masker({"KEY"})"#);
    }
}
