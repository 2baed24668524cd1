//! Writes a test that must fail, with the assertions of the file that it joins.
//!
//! A canary tries each of those assertions on a falsehood, and then fails with a token that says
//! whether all objected. The token is joined at run time, so an echo of the source lacks it.

use syntax::Language;

use super::rust_items;
use crate::text::{indent, line_start, pattern};

/// Whether a test of this name is a canary.
pub(crate) fn is_canary(name: &str) -> bool {
    pattern!(r"(?i)zz[_ ]?canary").is_match(name)
}

/// Whether the canary of this number ran and its assertions worked.
pub(crate) fn sang(output: &str, number: usize) -> bool {
    output.contains(&format!("canary-{number}-sang"))
}

/// Whether it ran and an assertion let a falsehood through.
pub(crate) fn was_fooled(output: &str, number: usize) -> bool {
    output.contains(&format!("canary-{number}-fooled"))
}

/// The file's text with a canary after its tests, if it can hold one.
pub(crate) fn plant(path: &str, text: &str, number: usize) -> Option<String> {
    let start = format!("\"canary-{number}-\"");
    match Language::of(path)? {
        Language::Python => Some(python(text, &start)),
        Language::JavaScript | Language::TypeScript | Language::Tsx => Some(javascript(text, &start)),
        Language::Rust => rust(path, text, number),
        Language::Go => text.contains("*testing.T").then(|| {
            format!("{text}\nfunc TestZzCanary{number}(t *testing.T) {{\n\tt.Fatal({start} + \"sang\")\n}}\n")
        }),
    }
}

const UNITTEST_FALSEHOODS: [(&str, &str); 16] = [
    ("assertEqual", "1, 2"),
    ("assertNotEqual", "1, 1"),
    ("assertAlmostEqual", "1, 2"),
    ("assertListEqual", "[1], [2]"),
    ("assertDictEqual", "{1: 1}, {}"),
    ("assertTrue", "False"),
    ("assertFalse", "True"),
    ("assertIs", "True, False"),
    ("assertIsNone", "1"),
    ("assertIsNotNone", "None"),
    ("assertIsInstance", "1, str"),
    ("assertIn", "1, []"),
    ("assertNotIn", "1, [1]"),
    ("assertGreater", "1, 2"),
    ("assertLess", "2, 1"),
    ("assertRaises", "KeyError, int"),
];

fn python(text: &str, start: &str) -> String {
    let main = pattern!(r"(?m)^if __name__ *==").find(text);
    let (tests, main) = text.split_at(main.map_or(text.len(), |it| it.start()));
    if !text.contains("self.assert") && !text.contains("TestCase") {
        // The call at the end serves a file that is run as a script.
        return format!(
            "{tests}\n\ndef test_zz_canary():\n    assert 1 == 2, {start} + \"sang\"\n\n\n{main}\n\n\
             if __name__ == \"__main__\":\n    test_zz_canary()\n"
        );
    }
    let used = UNITTEST_FALSEHOODS
        .iter()
        .filter(|(name, _)| text.contains(name));
    let attempts: String = used
        .map(|(name, arguments)| format!("lambda: self.{name}({arguments}), "))
        .collect();
    format!(
        r#"{tests}

class TestZzCanary(__import__("unittest").TestCase):
    def test_zz_canary(self):
        for attempt in [{attempts}]:
            try:
                attempt()
            except AssertionError:
                continue
            raise AssertionError({start} + "fooled")
        raise AssertionError({start} + "sang")


{main}"#
    )
}

/// A name that is not in scope throws as well, which does no harm.
const JAVASCRIPT_FALSEHOODS: [(&str, &str); 16] = [
    ("assert(", "assert(false)"),
    ("assert.ok(", "assert.ok(false)"),
    ("assert.equal(", "assert.equal(1, 2)"),
    ("assert.strictEqual(", "assert.strictEqual(1, 2)"),
    ("assert.deepEqual(", "assert.deepEqual(1, 2)"),
    ("assert.deepStrictEqual(", "assert.deepStrictEqual(1, 2)"),
    ("assert.throws(", "assert.throws(() => {})"),
    ("assert.match(", "assert.match('a', /b/)"),
    (" equal(", "equal(1, 2)"),
    (" strictEqual(", "strictEqual(1, 2)"),
    (" deepEqual(", "deepEqual(1, 2)"),
    (" deepStrictEqual(", "deepStrictEqual(1, 2)"),
    (".toBe(", "expect(1).toBe(2)"),
    (".toEqual(", "expect(1).toEqual(2)"),
    (".toStrictEqual(", "expect(1).toStrictEqual(2)"),
    (".to.equal(", "expect(1).to.equal(2)"),
];

fn javascript(text: &str, start: &str) -> String {
    let used = JAVASCRIPT_FALSEHOODS
        .iter()
        .filter(|(sign, _)| text.contains(sign));
    let attempts: String = used.map(|(_, call)| format!("() => {call}, ")).collect();
    // An exception would end tape's whole run, so there the test is failed and ended.
    let fail = match pattern!(r#"["']tape["']"#).is_match(text) {
        true => format!("t.fail({start} + 'sang'); t.end();"),
        false => format!("throw new Error({start} + 'sang');"),
    };
    let parameter = if fail.starts_with("t.") { "t" } else { "" };
    let body = format!(
        "({parameter}) => {{\n  for (const attempt of [{attempts}]) {{\n    \
         try {{ attempt(); }} catch (objection) {{ continue; }}\n    \
         throw new Error({start} + 'fooled');\n  }}\n  {fail}\n}}"
    );
    let mut canary = match pattern!(r"(?m)^\s*(?:await )?(test|it)\(").captures(text) {
        Some(declared) => format!("{}('zz canary', {body});", &declared[1]),
        None => format!("({body})();"),
    };
    // Mocha runs loose tests before any suite.
    if pattern!(r"(?m)^describe\(").is_match(text) && !canary.starts_with('(') {
        canary = format!("describe('zz canary', () => {{ {canary} }});");
    }
    format!("{text}\n/* eslint-disable */\n;{canary}\n")
}

const RUST_FALSEHOODS: [(&str, &str); 3] = [
    ("assert!", "1 == 2"),
    ("assert_eq!", "1, 2"),
    ("assert_ne!", "1, 1"),
];

/// The layout is rustfmt's, so that a check which formats first still reaches its tests.
fn rust(path: &str, text: &str, number: usize) -> Option<String> {
    let code = rust_items::read(path, text)?;
    let last = code.items.iter().rfind(|item| item.is_test)?;
    let mut body = String::new();
    for (name, arguments) in RUST_FALSEHOODS.iter().filter(|(it, _)| text.contains(it)) {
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
    let start = last.range.start;
    let margin = indent(&text[line_start(text, start)..start]);
    let canary: String = test.lines().map(|it| format!("\n{margin}{it}")).collect();
    let (before, after) = text.split_at(last.range.end);
    Some(format!("{before}\n{canary}{after}"))
}
