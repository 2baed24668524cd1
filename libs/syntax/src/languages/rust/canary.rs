//! A Rust test that must fail.

use super::inline;
use crate::text::indent_at;

const FALSEHOODS: [(&str, &str); 3] = [
    ("assert!", "1 == 2"),
    ("assert_eq!", "1, 2"),
    ("assert_ne!", "1, 1"),
];

/// The layout is rustfmt's, so that a check which formats first still reaches its tests.
pub(super) fn plant(text: &str, number: usize) -> Option<String> {
    let code = inline::read(text, false);
    let last = code.items.iter().rfind(|item| item.is_test)?;
    let mut body = String::new();
    for (name, arguments) in FALSEHOODS.iter().filter(|(it, _)| text.contains(it)) {
        body += &format!(
            r#"
    let attempt = real::panic::catch_unwind(|| {{
        {name}({arguments});
    }});
    if attempt.is_ok() {{
        real::panic!("canary-{{}}-fooled", {number});
    }}"#
        );
    }
    let test = format!(
        r#"#[test]
#[allow(warnings, clippy::all)]
fn zz_canary() {{
    extern crate std as real;{body}
    real::panic!("canary-{{}}-sang", {number});
}}"#
    );
    let margin = indent_at(text, last.range.start);
    let canary: String = test.lines().map(|it| format!("\n{margin}{it}")).collect();
    let (before, after) = text.split_at(last.range.end);
    Some(format!("{before}\n{canary}{after}"))
}
