//! The ways in which ordinary programs print a value.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RFC_3986: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
const PYTHON_QUOTE: &AsciiSet = &RFC_3986.remove(b'/');
const HTML_FORM: &AsciiSet = &RFC_3986.add(b'~').remove(b'*');
const JAVASCRIPT_COMPONENT: &AsciiSet = &RFC_3986
    .remove(b'!')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// Where the `base64` program breaks its lines.
const BASE64_LINE_CHARS: usize = 76;

pub(crate) fn spellings(value: &str) -> BTreeSet<String> {
    let mut spellings = BTreeSet::from([value.to_owned()]);

    let json = serde_json::Value::from(value).to_string();
    let escaped = &json[1..json.len() - 1];
    spellings.insert(escaped.replace('/', "\\/"));
    spellings.insert(escaped.to_owned());

    for set in [RFC_3986, PYTHON_QUOTE, HTML_FORM, JAVASCRIPT_COMPONENT] {
        let encoded = utf8_percent_encode(value, set).to_string();
        spellings.insert(encoded.replace("%20", "+"));
        spellings.insert(encoded);
    }

    let mut encodings = vec![STANDARD.encode(value)];
    encodings.extend((0..3).map(|offset| base64_within(value, offset)));
    for encoded in encodings {
        spellings.insert(encoded.replace('+', "-").replace('/', "_"));
        spellings.insert(encoded);
    }
    spellings.insert(wrapped(&base64_within(value, 0)));
    spellings
}

/// The characters that depend on `value` alone when it starts `offset` bytes into a base64 group,
/// as the password of a Basic header does.
fn base64_within(value: &str, offset: usize) -> String {
    let encoded = STANDARD.encode(" ".repeat(offset) + value);
    let first = (offset * 8).div_ceil(6);
    let end = (offset + value.len()) * 8 / 6;
    encoded[first..end].to_owned()
}

fn wrapped(encoded: &str) -> String {
    let lines = encoded.as_bytes().chunks(BASE64_LINE_CHARS);
    let lines: Vec<_> = lines.map(String::from_utf8_lossy).collect();
    lines.join("\n")
}
