//! Splits a response body into JSON events, whether it is server-sent events, one JSON object a
//! line, or one plain document.

use serde_json::Value;

use crate::Error;
use crate::draft::{Draft, Ending};

/// Far above the largest reply that is kept, even with every character escaped.
const EVENT_BYTES_MAX: usize = 4 << 20;
const IGNORED_FIELDS: [&[u8]; 4] = [b":", b"event:", b"id:", b"retry:"];

#[derive(Default)]
pub(crate) struct Decoder {
    pub(crate) draft: Draft,
    pending: Vec<u8>,
    /// Set by a line that is no event: from there on the body is one document over many lines.
    in_document: bool,
}

impl Decoder {
    pub(crate) fn feed(&mut self, chunk: &[u8]) -> Result<(), Error> {
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            if self.draft.closed {
                break;
            }
            self.pending.extend_from_slice(piece);
            if self.pending.len() > EVENT_BYTES_MAX {
                self.draft.close(Ending::Cut);
            } else if piece.ends_with(b"\n") && !self.in_document {
                self.take_pending()?;
            }
        }
        Ok(())
    }

    /// Call at the end of the body.
    pub(crate) fn finish(mut self) -> Result<Draft, Error> {
        if !self.draft.closed {
            self.take_pending()?;
        }
        if self.draft.ending.is_some() {
            return Ok(self.draft);
        }
        let leftover = self.pending.trim_ascii();
        if leftover.is_empty() || leftover.starts_with(b"{") || self.draft.bytes > 0 {
            return Err(broken_stream());
        }
        Err(not_a_reply(&String::from_utf8_lossy(leftover)))
    }

    fn take_pending(&mut self) -> Result<(), Error> {
        let line = self.pending.trim_ascii();
        if let Some(data) = line.strip_prefix(b"data:") {
            match data.trim_ascii() {
                b"" => {}
                b"[DONE]" => self.draft.close(Ending::Whole),
                // Skipping a damaged event would leave a hole in the middle of a file.
                data => {
                    let event = serde_json::from_slice(data).map_err(|_| broken_stream())?;
                    self.draft.absorb(&event)?;
                }
            }
        } else if !is_ignored(line) {
            let Ok(event) = serde_json::from_slice::<Value>(line) else {
                self.in_document = true;
                return Ok(());
            };
            self.draft.absorb(&event)?;
            if event.get("done").is_none() && self.draft.ending.is_none() {
                return Err(not_a_reply(&event.to_string()));
            }
        }
        self.pending.clear();
        Ok(())
    }
}

fn is_ignored(line: &[u8]) -> bool {
    line.is_empty() || IGNORED_FIELDS.iter().any(|field| line.starts_with(field))
}

fn broken_stream() -> Error {
    Error::Outage("the reply broke off before its end".to_owned())
}

fn not_a_reply(body: &str) -> Error {
    Error::Failed(format!(
        "the answer is not a chat reply; check `model.url` (it began {body})"
    ))
}

#[cfg(test)]
mod tests;
