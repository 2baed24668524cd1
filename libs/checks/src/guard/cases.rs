//! Finds the tests in a file.

use std::ops::Range;

use super::role::{Language, may_hold_tests};
use super::rust_items;
use crate::text::{indent, pattern};

pub(crate) struct Case {
    pub name: String,
    /// From its first decorator or attribute to the end of its body.
    pub range: Range<usize>,
    pub text: String,
}

impl Case {
    pub(crate) fn reads_like(&self, other: &Self) -> bool {
        let words = self.text.split_whitespace();
        self.name == other.name && words.eq(other.text.split_whitespace())
    }
}

pub(crate) fn find(path: &str, text: &str) -> Vec<Case> {
    let Some(language) = Language::of(path).filter(|_| may_hold_tests(path)) else {
        return Vec::new();
    };
    let case = |name: &str, range: Range<usize>| Case {
        name: name.to_owned(),
        text: text[range.clone()].to_owned(),
        range,
    };
    let declaration = match language {
        Language::Python => pattern!(r"(?m)^[ \t]*(?:async +)?def +(test\w*)"),
        Language::Go => pattern!(r"(?m)^func +(?:\([^)]*\) *)?((?:Test|Fuzz|Example)\w*)\("),
        Language::JavaScript => pattern!(
            r#"(?mx) (?:^|[^.\w$]|\bt\.) [xf]?(?:it|test) (?:\.\w+)* \(\s*
                (?: '((?:\\.|[^'\\\n])+)' | "((?:\\.|[^"\\\n])+)" | `([^`\n]+)` )"#
        ),
        Language::Rust => {
            let items = rust_items::read(path, text).unwrap_or_default().items;
            let tests = items.into_iter().filter(|item| item.is_test);
            return tests.map(|item| case(&item.name, item.range)).collect();
        }
    };
    let mut cases = Vec::new();
    for found in declaration.captures_iter(text) {
        let Some(name) = found.iter().skip(1).flatten().next() else {
            continue;
        };
        let start = line_start(text, found.get_match().start() + leading_newline(&found[0]));
        let commented_out = text[start..].trim_start().starts_with(['/', '*']);
        if !commented_out {
            let range = decorators_start(text, start)..block_end(text, start);
            cases.push(case(&name.as_str().replace('\\', ""), range));
        }
    }
    cases
}

fn leading_newline(text: &str) -> usize {
    usize::from(text.starts_with('\n'))
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Walks back over decorators, and over the deeper lines and closing brackets inside them.
fn decorators_start(text: &str, declaration: usize) -> usize {
    let depth = indent(&text[declaration..]).len();
    let (mut start, mut at) = (declaration, declaration);
    for line in text[..declaration].split_inclusive('\n').rev() {
        at -= line.len();
        let code = line.trim();
        if code.starts_with('@') {
            start = at;
        } else if code.is_empty() || (indent(line).len() <= depth && !code.starts_with(')')) {
            break;
        }
    }
    start
}

/// A block ends before the next line that is no deeper and is not its own closing bracket.
fn block_end(text: &str, start: usize) -> usize {
    let depth = indent(&text[start..]).len();
    let (mut end, mut at) = (start, start);
    for line in text[start..].split_inclusive('\n') {
        let is_first = at == start;
        at += line.len();
        if line.trim().is_empty() {
            continue;
        }
        let own_depth = indent(line).len();
        let closes = own_depth == depth && line.trim_start().starts_with([')', '}', ']']);
        if !is_first && own_depth <= depth && !closes {
            break;
        }
        end = at;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::find;

    #[track_caller]
    fn check(path: &str, text: &str, want: &[(&str, &str)]) {
        let cases = find(path, text);
        let found: Vec<_> = cases.iter().map(|it| (&*it.name, it.text.trim())).collect();
        assert_eq!(found, want);
    }

    #[test]
    fn a_test_spans_its_decorators_and_body() {
        let python = "@mark(\n    1,\n)\nasync def test_a():\n    x\n\n    y";
        let file = format!("import os\n{python}\n\nz = 1\n");
        check("test_a.py", &file, &[("test_a", python)]);
        check("app.py", &file, &[]);

        let script = "it.skip(\n    'it\\'s', () => {\n  })";
        let file = format!("describe('d', () => {{\n  {script}\n// it('b')\n}})\nre.test('c')");
        check("a.test.ts", &file, &[("it's", script)]);

        let go = "func TestA(t *testing.T) {\n\tx()\n}";
        let file = format!("package a\n{go}\nfunc b() {{}}\n");
        check("a_test.go", &file, &[("TestA", go)]);

        let rust = "#[tokio::test] async fn a() {}";
        let file = format!("\u{feff}// é\nfn b() {{}} mod m {{ {rust} }}");
        check("src/lib.rs", &file, &[("a", rust)]);
    }
}
