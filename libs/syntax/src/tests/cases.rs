use crate::{Addition, Case, Language};

fn cases(path: &str, text: &str) -> Vec<Case> {
    Language::of(path).unwrap().cases(text)
}

#[track_caller]
fn check(path: &str, text: &str, want: &[(&str, &str)]) {
    let cases = cases(path, text);
    let found = Vec::from_iter(cases.iter().map(|it| (&*it.name, &*it.text)));
    assert_eq!(found, want);
}

#[test]
fn a_test_spans_its_decorators_and_body() {
    let python = "@mark(\n    1,\n)\nasync def test_a():\n    def test_inner(): ...\n\n    y";
    let file = format!("s = '''\ndef test_quoted(): ...\n'''\n{python}\n\nz = 1\n");
    check("a.py", &file, &[("test_a", python)]);

    let script = "it.each([1])(\n  'it\\'s', () => {\n})";
    let file = format!("describe('d', () => {{\n{script}\n// it('b')\n}})\nre.test('c')");
    check("a.ts", &file, &[("it's", script)]);

    let go = "func TestA(t *testing.T) {\n\tx()\n}";
    let file = format!("package a\n{go}\nfunc TestMain(m *testing.M) {{}}\n");
    check("a.go", &file, &[("TestA", go)]);

    let rust = "#[tokio::test] async fn a() {}";
    let file = format!("\u{feff}// é\nfn b() {{}} mod m {{ {rust} }}");
    check("a.rs", &file, &[("a", rust)]);
}

#[test]
fn a_name_or_a_layout_is_no_change_and_a_condition_is() {
    let python =
        "class A:\n    def test_a(self):\n        if x:\n            f('a')\n        g()\n";
    let script = "describe('d', () => { it('a', () => { f('a') }) })";
    let rust = "#[cfg(test)]\nmod m {\n#[test]\nfn a() { f() }\n}";
    let go = "package a\nfunc ExampleA() {\n\tf()\n\t// Output: 1\n}\n";
    for (path, text, from, to, is_same) in [
        (
            "a.py",
            python,
            "test_a(self):",
            "test_b(self):  # why",
            true,
        ),
        ("a.py", python, "f('a')", "f(\r\n\"a\",\n)", true),
        ("a.py", python, "class A", "class B", true),
        ("a.py", python, "  g()", "      g()", false),
        ("a.py", python, "class", "@skip\nclass", false),
        ("a.py", python, "class", "pytestmark = skip\nclass", false),
        ("a.js", script, "f('a')", "\n f(\"a\");\n", true),
        ("a.js", script, "it(", "it.skip(", false),
        ("a.js", script, "describe", "describe.skip", false),
        ("a.rs", rust, "fn a", "/// Why.\nfn b", true),
        ("a.rs", rust, "fn a", "#[ignore] fn a", false),
        ("a.rs", rust, "cfg(test)", "cfg(any())", false),
        ("a.go", go, "package", "//go:build never\npackage", false),
        ("a.go", go, ": 1", ": 2", false),
    ] {
        let (before, after) = (cases(path, text), cases(path, &text.replace(from, to)));
        assert_eq!(before[0].does_the_same_as(&after[0]), is_same, "{to}");
    }
}

#[test]
fn what_is_added_is_told_from_what_is_rewritten() {
    let before = "import calc\nROWS = [1]\ndef check():\n    assert calc.add(total) == 3\n";
    let added = |cuts_short, shadows, reaches_out| {
        Some(Addition {
            cuts_short,
            shadows,
            reaches_out,
        })
    };
    for (from, to, want) in [
        ("[1]", "[0, 1, 2]", added(false, false, false)),
        (
            "ROWS",
            "def new():\n    return 1\nROWS",
            added(false, false, false),
        ),
        (
            "    assert",
            "    if x: return\n    assert",
            added(true, false, false),
        ),
        ("ROWS", "def total(): ...\nROWS", added(false, true, false)),
        (
            "ROWS",
            "import fake as calc\nROWS",
            added(false, true, false),
        ),
        ("ROWS", "calc.add = max\nROWS", added(false, false, true)),
        ("== 3", "== 3 or True", None),
        ("== 3", "== -3", None),
        ("ROWS = [1]\n", "", None),
    ] {
        let found = Language::Python.addition(before, &before.replace(from, to));
        assert_eq!(found, want, "{to}");
    }
    let rust = |after| Language::Rust.addition("fn a() { assert!(f(&[1])); }", after);
    assert!(rust("fn a() { assert!(f(&[1, 2])); g(); }").is_some());
    assert!(rust("fn a() { assert!(f(&[1]) || true); }").is_none());
}
