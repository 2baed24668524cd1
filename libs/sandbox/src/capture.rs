//! Collects a command's output in bounded memory.

use std::collections::VecDeque;

use secrets::{MaskStream, Masker};

pub(crate) const TEXT_BYTES_MAX: usize = 256 * 1024;

/// Each end of a long output, with room left for the note between them.
const END_BYTES: usize = TEXT_BYTES_MAX / 2 - 32;

/// Masks before it cuts, so that no cut can leave part of a secret.
pub(crate) struct Capture {
    stream: MaskStream,
    ends: Ends,
}

impl Capture {
    pub(crate) fn new(masker: &Masker) -> Self {
        Self {
            stream: masker.stream(),
            ends: Ends::default(),
        }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.ends.push(&self.stream.push(bytes));
    }

    pub(crate) fn finish(mut self) -> String {
        self.ends.push(&self.stream.finish());
        self.ends.into_text()
    }
}

#[derive(Default)]
struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Ends {
    fn push(&mut self, bytes: &[u8]) {
        let room = TEXT_BYTES_MAX / 2 - self.head.len();
        let (head, tail) = bytes.split_at(room.min(bytes.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(TEXT_BYTES_MAX / 2);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    fn into_text(mut self) -> String {
        self.head.extend(self.tail);
        let text = String::from_utf8_lossy(&self.head);
        if self.dropped == 0 && text.len() <= TEXT_BYTES_MAX {
            return text.into_owned();
        }
        let head = &text[..text.floor_char_boundary(END_BYTES)];
        let tail = &text[text.ceil_char_boundary(text.len() - END_BYTES)..];
        let omitted = self.dropped + text.len() - head.len() - tail.len();
        format!("{head}\n[{omitted} bytes omitted]\n{tail}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capture(bytes: &[u8]) -> String {
        let masker = Masker::new([("KEY".to_owned(), "QQQQ-QQQQ-QQQQ".to_owned())]);
        let mut capture = Capture::new(&masker);
        bytes.chunks(4096).for_each(|piece| capture.push(piece));
        capture.finish()
    }

    #[test]
    fn output_that_fits_is_whole() {
        let text = format!("a{}b", "é".repeat(TEXT_BYTES_MAX / 2 - 1));
        assert_eq!(capture(text.as_bytes()), text);
    }

    #[test]
    fn long_output_keeps_both_ends() {
        let printed = format!("head{}tail", "é".repeat(TEXT_BYTES_MAX));
        let text = capture(printed.as_bytes());
        assert!(text.starts_with("headé") && text.ends_with("étail"));
        assert!(text.contains("é\n[262216 bytes omitted]\né"));
        assert!(text.len() <= TEXT_BYTES_MAX);
    }

    #[test]
    fn binary_output_is_capped_too() {
        assert!(capture(&vec![0xff; TEXT_BYTES_MAX]).len() <= TEXT_BYTES_MAX);
    }

    #[test]
    fn a_secret_across_either_cut_leaves_nothing() {
        let (end, middle) = (".".repeat(END_BYTES - 7), ".".repeat(TEXT_BYTES_MAX));
        let printed = format!("{end}QQQQ-QQQQ-QQQQ{middle}QQQQ-QQQQ-QQQQ{end}");
        assert!(!capture(printed.as_bytes()).contains('Q'));
    }
}
