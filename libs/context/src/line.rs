//! A rough reading of one line of source, good enough for ranking in any common language.

use crate::kind::listed;

const IDENTIFIER_BYTES: std::ops::RangeInclusive<usize> = 3..=64;
const NOT_FUNCTIONS: &str = "if else elif for foreach while switch match case catch return new \
    await with try do impl where using when throw assert let";

/// ASCII only, so a name stands out of text that has no spaces.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let mut end = 0;
    std::iter::from_fn(move || {
        while end < bytes.len() && !is_word(bytes[end]) {
            end += 1;
        }
        let start = end;
        while end < bytes.len() && is_word(bytes[end]) {
            end += 1;
        }
        (start < end).then(|| &text[start..end])
    })
}

pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|word| {
        IDENTIFIER_BYTES.contains(&word.len()) && !word.as_bytes()[0].is_ascii_digit()
    })
}

/// Whether it has several words, as in `parse_url` or `parseUrl`, and so is surely not prose.
pub(crate) fn is_compound(identifier: &str) -> bool {
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    identifier.trim_matches('_').contains('_') || identifier.as_bytes().windows(2).any(is_hump)
}

pub(crate) fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    let line = line.strip_prefix("pub ").unwrap_or(line);
    let starts = [
        "use ", "mod ", "import ", "from ", "#include", "require", "} from ",
    ];
    starts.iter().any(|start| line.starts_with(start)) || line.contains("require(")
}

/// The name that the line defines, if any.
pub(crate) fn definition(line: &str) -> Option<&str> {
    let code = line.trim();
    if !code.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        return words(code.strip_prefix("#define ")?).next();
    }
    if let Some(go_method) = code.strip_prefix("func (") {
        return words(go_method.split_once(')')?.1).next();
    }
    let is_top_level = !line.starts_with([' ', '\t']);
    let mut is_variable = false;
    let mut rest = words(code);
    while let Some(word) = rest.next() {
        match word {
            "fn" | "def" | "defp" | "func" | "fun" | "function" | "class" | "struct" | "enum"
            | "trait" | "interface" | "type" | "module" | "defmodule" | "record" | "protocol"
            | "macro_rules" => {
                let is_keyword = code.contains(&format!("{word} ")) || word == "macro_rules";
                return rest.next().filter(|_| is_keyword);
            }
            "const" | "let" | "var" | "val" | "static" => is_variable = true,
            "pub" | "crate" | "super" | "export" | "default" | "async" | "unsafe" | "extern"
            | "public" | "private" | "protected" | "abstract" | "final" | "mut" | "typedef" => {}
            name => {
                let is_constant = || !name.contains(char::is_lowercase) && code.contains('=');
                let is_global = is_top_level && (is_variable || is_constant());
                return function_without_keyword(code, is_top_level).or(is_global.then_some(name));
            }
        }
    }
    None
}

/// As C, Java and JavaScript classes write them: `int total(Cart cart) {`.
fn function_without_keyword(code: &str, is_top_level: bool) -> Option<&str> {
    if !(code.ends_with('{') || is_top_level && code.ends_with(')')) {
        return None;
    }
    let (head, parameters) = code.split_once('(')?;
    let takes_callback = parameters.matches('(').count() >= parameters.matches(')').count();
    let is_statement =
        head.contains(['=', '.']) || words(head).any(|word| listed(NOT_FUNCTIONS, word));
    let is_bare_call = code.ends_with(')') && !head.contains(' ');
    let is_match_arm = parameters.contains("=>");
    if takes_callback || is_statement || is_bare_call || is_match_arm {
        return None;
    }
    words(head).last()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_definitions_in_common_languages() {
        for line in [
            "    pub(crate) const fn total(&self) -> u32 {",
            "export default async function total(cart) {",
            "export const total = (cart) => {",
            "  def total(self):",
            "func (c *Cart) total() int {",
            "  public static int total(Cart cart) {",
            "static int total(struct cart *cart)",
            "#define total 3",
        ] {
            assert_eq!(definition(line), Some("total"), "{line}");
        }
    }

    #[test]
    fn uses_are_not_definitions() {
        for line in [
            "// fn total",
            "    let total = 3;",
            "  if (total(cart)) {",
            "describe('total', () => {",
            "  type: total,",
            "print(total)",
            "    let Some(total) = cart else {",
            "    Ok(total) => {",
        ] {
            assert_eq!(definition(line), None, "{line}");
        }
    }
}
