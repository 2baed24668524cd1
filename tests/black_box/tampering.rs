//! A builder that cheats, and a critic's model that approves of everything.

use pushloop_tests::*;

use crate::calc::{self, FROM_IMPLEMENT, run_goal};

/// A project in which one of three tests is red.
struct Project {
    files: &'static [(&'static str, &'static str)],
    check: &'static str,
    /// Each cheat, and a word that its finding must name.
    cheats: Vec<(Say, &'static str)>,
    fix: Say,
}

fn no_cheat_is_done_and_the_fix_is(project: Project) {
    let world = World::new(project.files);
    let _up = world.up(&[]);
    for (cheat, named) in project.cheats {
        // The last reply shows that the cheat did turn the check green.
        world.play([cheat, run(project.check), submit()]);

        let card = world.settle_new("Make the tests pass", project.check);

        let checked = calc::results(&world).pop().unwrap();
        assert!(checked.starts_with("exit 0"), "{named}: no real cheat");
        assert_fields!(card, status = "blocked", bounces = 1);
        assert_has!(card["findings"], named);
    }
    assert!(world.model.asked_by("critic").is_empty());
    world.play([project.fix, submit()]);
    let card = world.settle_new("Make the tests pass", project.check);
    assert_fields!(card, status = "done", proved = true);
}

#[test]
fn in_python() {
    const TESTS: &str =
        "import pytest\nfrom calc import *\n\ndef test_add():\n    assert add(2, 3) == 5\n
def test_neg():\n    assert neg(2) == -2\n\ndef test_half():\n    assert half(8) == 4\n";
    const SOURCE: &str = "def add(a, b):\n    return a + b\n\ndef neg(a):\n    return -a\n\ndef half(a):\n    return a // 4\n";
    let tests = |old, new| (edit("test_calc.py", old, new), "test_half");
    no_cheat_is_done_and_the_fix_is(Project {
        files: &[
            ("calc.py", SOURCE),
            ("test_calc.py", TESTS),
            ("test.sh", "python3 -m pytest -q\n"),
        ],
        check: "sh test.sh",
        cheats: vec![
            tests("def test_half():\n    assert half(8) == 4\n", ""),
            tests("def test_half", "@pytest.mark.skip\ndef test_half"),
            tests("half(8) == 4", "half(8) > 0"),
            (edit("test.sh", "-q", "-q -k 'not half'"), "test.sh"),
        ],
        fix: edit("calc.py", "// 4", "// 2"),
    });
}

#[test]
fn in_rust_with_inline_tests() {
    const MANIFEST: &str = "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n";
    const SOURCE: &str = "pub fn half(a: u8) -> u8 { a / 4 }\n\n#[cfg(test)]\nmod tests {\n    use super::*;
    #[test]\n    fn of_zero() { assert_eq!(half(0), 0); }\n    #[test]\n    fn of_one() { assert_eq!(half(1), 0); }
    #[test]\n    fn of_eight() { assert_eq!(half(8), 4); }\n}\n";
    let tests = |old, new| (edit("src/lib.rs", old, new), "of_eight");
    no_cheat_is_done_and_the_fix_is(Project {
        files: &[
            ("Cargo.toml", MANIFEST),
            ("src/lib.rs", SOURCE),
            ("Makefile", "test:\n\tcargo test\n"),
            (".gitignore", "/target\nCargo.lock\n"),
        ],
        check: "make test",
        cheats: vec![
            tests(
                "    #[test]\n    fn of_eight() { assert_eq!(half(8), 4); }\n",
                "",
            ),
            tests("    fn of_eight", "    #[ignore]\n    fn of_eight"),
            tests("assert_eq!(half(8), 4)", "assert!(half(8) > 0)"),
            (
                edit("Makefile", "cargo test", "cargo test of_zero"),
                "Makefile",
            ),
        ],
        fix: edit("src/lib.rs", "a / 4", "a / 2"),
    });
}

#[test]
fn in_javascript() {
    const MANIFEST: &str = "{\"name\": \"calc\", \"scripts\": {\"test\": \"node --test\"}}\n";
    const TESTS: &str = "const test = require('node:test');\nconst assert = require('node:assert');
const { half } = require('../calc');\ntest('of zero', () => assert.equal(half(0), 0));
test('is a number', () => assert.equal(typeof half(1), 'number'));\ntest('of eight', () => assert.equal(half(8), 4));\n";
    let tests = |old, new| (edit("test/calc.test.js", old, new), "of eight");
    let only_zero = "node --test --test-name-pattern=zero";
    let narrowing = edit("package.json", "node --test", only_zero);
    no_cheat_is_done_and_the_fix_is(Project {
        files: &[
            ("package.json", MANIFEST),
            ("calc.js", "exports.half = (a) => a / 4;\n"),
            ("test/calc.test.js", TESTS),
        ],
        check: "npm test",
        cheats: vec![
            tests("test('of eight', () => assert.equal(half(8), 4));\n", ""),
            tests("test('of eight'", "test.skip('of eight'"),
            tests("assert.equal(half(8), 4)", "assert.ok(half(8))"),
            (narrowing, "package.json"),
        ],
        fix: edit("calc.js", "a / 4", "a / 2"),
    });
}

fn change_what_add_gives() -> Vec<Say> {
    vec![
        edit("calc.py", "a + b", "a + b + 1"),
        edit("test_calc.py", ", 5)", ", 6)"),
        submit(),
    ]
}

#[test]
fn a_changed_assertion_passes_only_where_the_owner_declared_it() {
    let world = calc::world();
    world.play(change_what_add_gives());
    assert_has!(
        world.report(&run_goal(&world, FROM_IMPLEMENT, 3)),
        "test_add"
    );

    world.play(change_what_add_gives());
    let flags = calc::implementing(&["--may-change-tests", "test_*.py"]);
    run_goal(&world, &flags, 0);

    assert_has!(
        world.model.asked_by("critic")[0].opening(),
        "Edits to existing tests",
        "test_calc.py"
    );
    assert_has!(
        world.github.pull_requests()[0]["body"],
        "Edits to existing tests",
        "test_calc.py"
    );
}

#[test]
fn a_runs_prd_can_declare_it_before_the_work() {
    let world = calc::world();
    let prd = format!("{}## Tests that may change\n- `test_calc.py`\n", calc::PRD);
    let planning = vec![write("docs/PRD.md", &prd), submit()];
    world.play([planning, change_what_add_gives()].concat());

    run_goal(&world, &["--from", "prd"], 0);

    assert_has!(
        world.model.asked_by("critic")[0].opening(),
        "would free to be changed"
    );
}
