use crate::{CodeChange, Language, broken_lines};

fn change(path: &str, before: &str, after: &str) -> Option<CodeChange> {
    Language::of(path).unwrap().change(before, after)
}

#[test]
fn comments_layout_and_tests_are_not_code() {
    let python = "def f(a):\n    return a\n";
    let documented = "# Why.\ndef f(\n  a,\n):\n  '''How.'''\n  return a\n";
    assert!(change("a.py", python, documented).is_none());
    assert!(change("a.py", "A = ('a')", "A = ('a',)").is_some());
    let tested = "fn f() {}\n#[cfg(test)]\nmod tests { fn g() {} }";
    assert!(change("a.rs", "fn f() {}", tested).is_none());
}

#[test]
fn only_what_changed_is_broken_and_every_mutant_parses() {
    for (path, old, new, stub) in [
        (
            "a.py",
            "def old(n):\n    return n + 1\n",
            "def new(n):\n    'Why.'\n    if n:\n        f('a')\n    return n * 3\n",
            "return None",
        ),
        (
            "a.js",
            "function old(n) { return n + 1 }\n",
            "const new_ = (n) => n ? f(`a`) : n * 3;\n",
            "return undefined",
        ),
        (
            "a.ts",
            "function old(n: number) { return n + 1 }\n",
            "class A { new_(n: number): number { if (n) { f('a'); } return n * 3 } }\n",
            "return undefined as any",
        ),
        (
            "a.rs",
            "fn old(n: u8) -> u8 { n + 1 }\n",
            "fn new(n: u8) -> io::Result<u8> { if n > 0 { f(\"a\"); } Ok(n * 3) }\n",
            "return Ok(Default::default())",
        ),
        (
            "a.go",
            "package a\nfunc old(n int) int { return n + 1 }\n",
            "func (a *A) new(n int) (int, error) {\n\tif ok {\n\t\tf(\"a\")\n\t}\n\treturn n * 3, nil\n}\n",
            "return *new(int), *new(error)",
        ),
    ] {
        let after = format!("{old}{new}");
        let change = change(path, old, &after).unwrap();
        let [function] = &change.functions[..] else {
            panic!("{path}: {change:?}");
        };
        assert!(function.name.starts_with("new") && function.is_new);
        assert!(function.stubs[0].what.contains(stub), "{function:?}");
        assert!(change.slips.iter().any(|it| it.what == "`*` made `+`"));
        for mutant in function.stubs.iter().chain(&change.slips) {
            let broken = mutant.apply(&after);
            assert!(broken.starts_with(old) && broken != after, "{broken}");
            assert_eq!(broken_lines(path, &broken), [0; 0], "{broken}");
        }
    }
}

#[test]
fn a_removed_line_changes_the_innermost_function_around_it() {
    let before = "def outer():\n    def inner():\n        a()\n        b('é')\n    return 1\n";
    let after = before.replace("        a()\n", "");
    let change = change("a.py", before, &after).unwrap();
    let [function] = &change.functions[..] else {
        panic!("{change:?}");
    };
    assert_eq!((&*function.name, function.lines.clone()), ("inner", 2..=3));
    assert_eq!(function.undo.as_ref().unwrap().apply(&after), before);
}
