mod cases;
mod mutants;
mod projects;

use crate::{Language::*, *};

#[track_caller]
fn check(language: Language, file: &str, code: &str, want: &str) {
    let snippet = Snippet::parse(language, code).unwrap();
    assert_eq!(snippet.merge_into(file, "", &|_| true), want);
}

#[test]
fn a_broken_file_names_its_line_and_a_sound_one_none() {
    let check = |path, sound, broken| {
        assert_eq!(broken_lines(path, sound), [0; 0], "{sound}");
        assert_eq!(broken_lines(path, broken).first(), Some(&2), "{broken}");
    };
    let wrapped = "def f():\n    return (1,\n  2)\n";
    check("a.py", wrapped, "x = 1\ndef f(:\n  pass\n");
    check("a.py", "if a: b; c\nd = 1  # e\n", "x = 1\n    y = 2\n");
    let commented = "class A:\n    # b\n    pass\n";
    check("a.py", commented, "x = 1\ndef f():\nreturn 1\n");
    check("a.js", "const a = <b />;\n", "let a;\nlet = = 2;\n");
    let cast = "let a: number = <number>b;\n";
    check("a.ts", cast, "let a;\nlet b: = 2;\n");
    check("a.tsx", "const a: B = <b />;\n", "let a;\nlet b: = 2;\n");
    check("a.rs", "fn f() {}\n", "fn f() {}\nfn g( {}\n");
    check("a.go", "package a\n", "package a\nfunc f( {}\n");
    check("a.json", "\u{feff}{}", "{\n\"a\" 1}");
    check("a.toml", "a = 1\r\n", "a = 1\nb = = 2\n");
    assert!(broken_lines("notes.txt", "((").is_empty());
}

#[test]
fn a_definition_replaces_its_namesake_and_the_rest_keeps_its_bytes() {
    check(
        Python,
        "import os\n\n\n# Why.\ndef a():\n    return 1\n\n\ndef b():  \n\n    return 2\n",
        "def a():\n    return 3\ndef b():\n    return 2\nprint(a())\nresult = b()",
        "import os\n\n\n# Why.\ndef a():\n    return 3\n\n\ndef b():  \n\n    return 2\n",
    );
    check(
        Go,
        "package a\n\nfunc (s *S) F() int { return 1 }\n\nfunc F() int { return 1 }\n",
        "import \"math\"\n\nfunc (s *S) F() int { return math.MaxInt }",
        "package a\n\nimport \"math\"\n\nfunc (s *S) F() int { return math.MaxInt }\n\nfunc F() int { return 1 }\n",
    );
}

#[test]
fn a_method_without_its_class_finds_it() {
    check(
        Python,
        "class A:\n    def f(self):\n        return 1\n",
        "def f(self):\n    return 2\n\ndef g(self):\n    return 3",
        "class A:\n    def f(self):\n        return 2\n\n    def g(self):\n        return 3\n",
    );
    check(
        JavaScript,
        "class A {\n  f() {\n    return 1;\n  }\n}\n",
        "f() {\n  return 2;\n}",
        "class A {\n  f() {\n    return 2;\n  }\n}\n",
    );
    check(
        Rust,
        "impl Clone for A {\n    fn clone(&self) {}\n}\n\nimpl<T> A<T> {\n    fn f(&self) {}\n}\n",
        "/// G.\nfn g(&mut self) {\n    h()\n}",
        "impl Clone for A {\n    fn clone(&self) {}\n}\n\nimpl<T> A<T> {\n    fn f(&self) {}\n\n    /// G.\n    fn g(&mut self) {\n        h()\n    }\n}\n",
    );
}

#[test]
fn a_class_that_is_given_in_part_loses_nothing() {
    check(
        Python,
        "class A:\n    def f(self):\n        return 1\n\n    def g(self):\n        return 2\n",
        "class A:\n    def f(self):\n        # ... as before\n        pass\n    def h(self):\n        return 3",
        "class A:\n    def f(self):\n        return 1\n\n    def g(self):\n        return 2\n\n    def h(self):\n        return 3\n",
    );
}

#[test]
fn code_goes_before_the_tests_and_a_test_among_them() {
    check(
        Rust,
        "fn a() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {}\n}\n",
        "fn b() {\n    a()\n}\nfn main() {}\n#[cfg(test)]\nmod checks {\n    use super::*;\n    #[test]\n    fn u() {}\n}",
        "fn a() {}\n\nfn b() {\n    a()\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {}\n\n    #[test]\n    fn u() {}\n}\n",
    );
}

#[test]
fn a_new_function_is_exported_beside_the_old_ones() {
    let file = "function a() {}\n\nmodule.exports = { a };\n";
    let want = "function a() {}\n\nfunction b(x) {}\n\nmodule.exports = { a, b };\n";
    check(JavaScript, file, "function b(x) {}", want);
    let exporting = "function b(x) {}\nmodule.exports = { b };";
    check(JavaScript, file, exporting, want);
}

#[test]
fn a_renamed_function_and_its_import_take_the_old_ones_place() {
    let (file, renamed) = ("def a(x):\n    return x\n", "def b(x):\n    return x\n");
    check(Python, file, renamed.trim_end(), renamed);
    check(
        Python,
        "from m import a, c\n\n\ndef f():\n    return a(c)\n",
        "import unused\nfrom m import b\ndef f():\n    return b(c)",
        "from m import c, b\n\n\ndef f():\n    return b(c)\n",
    );
}

#[test]
fn names_that_the_merge_did_not_touch_stay_public() {
    let file = "const { a } = require('m');\nconst B = 1, C = 2;\nmodule.exports = { B, C };\n";
    let snippet = Snippet::parse(JavaScript, "function a() {}").unwrap();
    assert_eq!(snippet.merge_into(file, "", &|_| false), file);
    check(
        Python,
        "from m import a\n\n\ndef f():\n    pass\n",
        "from m import b\ndef f():\n    b()",
        "from m import a, b\n\n\ndef f():\n    b()\n",
    );
}

#[test]
fn a_test_gets_the_import_that_it_forgot() {
    let names = ["a", "b", "c"].map(String::from).into();
    let check = |language: Language, file, want| {
        let path = if language == Python {
            "src/p/n.py"
        } else {
            "m"
        };
        let imported = language.import_used("", file, path, &names);
        assert!(imported.starts_with(want), "{imported}");
        assert_eq!(language.import_used(file, file, path, &names), file);
    };
    let with_member = "from m import a\nb(x.c())\n";
    check(Python, with_member, "from m import a, b\n");
    check(Python, "import os\nb()\n", "import os\nfrom p.n import b\n");
    check(Rust, "use m::a;\nfn t() { b(); }\n", "use m::{a, b};\n");
    let required = "const { a } = require('m');\nb();\n";
    check(JavaScript, required, "const { a, b } = require('m');\n");
    let imported = "import { a } from 'm';\nb();\n";
    check(TypeScript, imported, "import { a, b } from 'm';\n");
}

#[test]
fn a_test_has_the_parameters_that_it_uses() {
    check(
        Python,
        "",
        "def test_a(made_up, tmp_path):\n    f(tmp_path)",
        "def test_a(tmp_path):\n    f(tmp_path)\n",
    );
    check(
        Python,
        "class A:\n    def test_a(self): pass\n",
        "def test_b(made_up):\n    self.f()",
        "class A:\n    def test_a(self): pass\n\n    def test_b(self):\n        self.f()\n",
    );
}

#[test]
fn what_is_not_admitted_stays_out() {
    let file = "test('a', () => one());\n";
    let snippet = "function f() {}\ntest('a', () => {});\ntest('b', () => two());";
    let only_new_tests = |offer: Offer| matches!(offer, Offer::Test { is_there, .. } if !is_there);
    let snippet = Snippet::parse(JavaScript, snippet).unwrap();
    assert_eq!(
        snippet.merge_into(file, "", &only_new_tests),
        "test('a', () => one());\n\ntest('b', () => two());\n"
    );
    assert!(Snippet::parse(Rust, "fn cut_off() {").is_none());
}

#[test]
fn an_excerpt_has_whole_definitions_in_their_block() {
    let file = "use a::B;\n\nimpl A {\n    fn f() {\n        one();\n    }\n\n    fn g() {\n        two();\n    }\n}\n";
    assert_eq!(
        Rust.excerpt(file, &[4], 30),
        "use a::B;\n\nimpl A {\n    fn f() {\n        one();\n    }\n}"
    );
}
