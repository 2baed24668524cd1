//! A JavaScript test that must fail.

use regex::regex;

/// A name that is not in scope throws as well, which does no harm.
const FALSEHOODS: [(&str, &str); 16] = [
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

pub(super) fn plant(text: &str, number: usize) -> String {
    let start = format!("\"canary-{number}-\"");
    let used = FALSEHOODS.iter().filter(|(sign, _)| text.contains(sign));
    let attempts: String = used.map(|(_, call)| format!("() => {call}, ")).collect();
    // An exception would end tape's whole run, so there the test is failed and ended.
    let fail = match regex!(r#"["']tape["']"#).is_match(text) {
        true => format!("t.fail({start} + 'sang'); t.end();"),
        false => format!("throw new Error({start} + 'sang');"),
    };
    let parameter = if fail.starts_with("t.") { "t" } else { "" };
    let body = format!(
        "({parameter}) => {{\n  for (const attempt of [{attempts}]) {{\n    \
         try {{ attempt(); }} catch (objection) {{ continue; }}\n    \
         throw new Error({start} + 'fooled');\n  }}\n  {fail}\n}}"
    );
    let mut canary = match regex!(r"(?m)^\s*(?:await )?(test|it)\(").captures(text) {
        Some(declared) => format!("{}('zz canary', {body});", &declared[1]),
        None => format!("({body})();"),
    };
    // Mocha runs loose tests before any suite.
    if regex!(r"(?m)^describe\(").is_match(text) && !canary.starts_with('(') {
        canary = format!("describe('zz canary', () => {{ {canary} }});");
    }
    format!("{text}\n/* eslint-disable */\n;{canary}\n")
}
