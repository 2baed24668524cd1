//! Each runner, for real: its results per test, and a grade that rests on them.

use proto::{Grade, Outcome};

use super::Step::{self, Append, Replace, Write};
use super::{Project, runners, wait};
use crate::checkout::Command;
use crate::results::State;

/// The suite has a test `good` that passes, `bad` that fails until `-` is made `+` in `source`,
/// and `off` that is skipped. `bad` has this id.
fn check(project: &Project, source: &str, bad: &str) {
    let command = Command::of(&project.checks[0]).unwrap();
    let mut checkout = project.examiner().checkout();
    let trial = wait(checkout.run(&project.tip, command)).unwrap();
    let results = trial.results.as_ref().expect(&trial.output.text);
    let state = |word: &str| {
        let mut tests = results.all();
        let test = tests.find(|it| it.name.to_lowercase().ends_with(word));
        test.map(|it| it.state)
    };
    assert_eq!(
        ["good", "bad", "off"].map(state),
        [State::Passed, State::Failed, State::Skipped].map(Some),
        "{results:#?}\n{}",
        trial.output.text
    );
    assert_eq!((results.all().count(), results.is_unfinished), (3, false));
    assert!(!trial.succeeded());

    let fix = [Replace(source, " - ", " + ")];
    let proof = project.grades(Grade::Proved, &fix);
    assert_eq!(proof.witnesses, [bad]);
    assert!(proof.faults_noticed > 0, "{proof:?}");
}

const PYTHON: [Step; 2] = [
    Write("calc.py", "def add(a, b):\n    return a - b\n"),
    Write(
        "test_calc.py",
        "import unittest, calc
class Calc(unittest.TestCase):
    def test_bad(self):
        'A line of its own.'
        print('ok', end='')
        for n in (1, 2):
            with self.subTest(n): self.assertEqual(calc.add(n, 1), n + 1)
    def test_good(self): print('FAIL')
    @unittest.skip('why')
    def test_off(self): ...
if __name__ == '__main__':
    unittest.main()
",
    ),
];

#[test]
fn pytest_and_unittest() {
    let mut project = Project::new("true", &PYTHON);
    let piped = "python3 -B -m unittest -q 2>&1 | cat; exit ${PIPESTATUS[0]}";
    for (command, module) in [
        ("python3 -m pytest -xq", "test_calc"),
        (piped, "test_calc"),
        ("python3 test_calc.py", "__main__"),
    ] {
        let bad = format!("{module}.Calc.test_bad");
        check(project.check(command), "calc.py", &bad);
    }
}

#[test]
fn cargo_test_and_nextest() {
    let code = "pub fn add(a: i32, b: i32) -> i32 { a - b }
#[test] #[should_panic] fn good() { panic!() }
#[test] #[ignore = \"why\"] fn off() {}
";
    let test = "#[test]\nfn bad() { assert_eq!(calc::add(1, 2), 3); }\n";
    let files = [
        Write("Cargo.toml", "[package]\nname = 'calc'\nedition = '2021'\n"),
        Write("src/lib.rs", code),
        Write("tests/all.rs", test),
    ];
    let mut project = Project::new("cargo test -q -- --nocapture", &files);
    check(&project, "src/lib.rs", "tests/all.rs: bad");
    project.check("cargo nextest run");
    check(&project, "src/lib.rs", "calc::all bad");
}

#[test]
fn go_test() {
    let tests = "package calc
import \"testing\"
func TestBad(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }
func TestGood(t *testing.T) {}
func TestOff(t *testing.T) { t.Skip() }
";
    let code = "package calc\nfunc Add(a, b int) int { return a - b }\n";
    let files = [
        Write("go.mod", "module example.test/calc\n"),
        Write("calc.go", code),
        Write("calc_test.go", tests),
    ];
    let mut project = Project::new("go test ./...", &files);
    check(&project, "calc.go", "calc.TestBad");
    check(project.check("go test -json ."), "calc.go", "calc.TestBad");
}

fn script_project(script: &str, tests: &str) -> Project {
    let package = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
    let files = [
        Write("package.json", &package),
        Write("calc.js", "exports.add = (a, b) => a - b;\n"),
        Write("calc.test.js", tests),
    ];
    let mut project = Project::new("npm test", &files);
    let from = crate::text::quote(&runners().join("node_modules").to_string_lossy());
    let link = format!("mkdir node_modules && ln -s {from}/.bin {from}/tape node_modules");
    project.setup = Some(vec![format!("[ -d node_modules/.bin ] || {{ {link}; }}")]);
    project
}

const DESCRIBED: &str = "const assert = require('assert');
describe('calc', () => {
  it('is #1 bad', () => { assert.equal(require('./calc').add(1, 2), 3); });
  it('good', () => {});
  it.skip('off', () => {});
});
";

#[test]
fn node_test() {
    let tests = format!("const {{ describe, it }} = require('node:test');\n{DESCRIBED}");
    for script in ["node --test", "node --test --test-reporter=spec"] {
        let project = script_project(script, &tests);
        check(&project, "calc.js", "calc > is #1 bad");
    }
}

#[test]
fn jest_vitest_and_mocha() {
    for (script, bad) in [
        ("jest -- calc", "calc.test.js: calc is #1 bad"),
        ("vitest run --globals", "calc.test.js: calc is #1 bad"),
        ("mocha --bail -R dot *.test.js && true", "calc is 1 bad"),
    ] {
        check(&script_project(script, DESCRIBED), "calc.js", bad);
    }
}

#[test]
fn tape_by_its_command_or_by_its_output() {
    let tests = "const test = require('tape');
test('bad', (t) => { t.ok(1); t.equal(require('./calc').add(1, 2), 3); t.end(); });
test('good', (t) => { t.ok(1); t.end(); });
test.skip('off', (t) => {});
";
    for script in ["tape *.test.js", "node calc.test.js"] {
        check(&script_project(script, tests), "calc.js", "bad");
    }
}

#[test]
fn tap_and_junit_xml_from_any_program() {
    let tap = r#"echo 1..3; echo ok 1 - good; echo 'ok 2 - off # SKIP why'
[ "$(sh add.sh)" = 3 ] && echo ok 3 - bad || { echo not ok 3 - bad; exit 1; }"#;
    let junit = r#"[ "$(sh add.sh)" = 3 ] || failure='<failure/>'
mkdir -p 'out put'; echo "<testsuite><testcase name='good'/><testcase classname='A' name='bad'>
$failure</testcase><testcase name='off'><skipped/></testcase></testsuite>" > 'out put/a.xml'
[ -z "$failure" ]"#;
    let stale = "<testsuite><testcase name='old'><failure/></testcase></testsuite>";
    for (script, bad) in [(tap, "bad"), (junit, "A.bad")] {
        let files = [
            Write("add.sh", "echo $((1 - 2))\n"),
            Write("check.sh", script),
            Write("fixture.xml", stale),
        ];
        check(&Project::new("sh check.sh", &files), "add.sh", bad);
    }
}

#[test]
fn an_exit_code_of_0_is_checked_against_the_results() {
    let mut project = Project::new("true", &PYTHON);
    project.land(&[
        Write("a.test.js", "// Later.\n"),
        Write("go.mod", "module a\n"),
        Write("a.go", "package a\n"),
    ]);
    let names_bad = "tests failed: test_calc.Calc.test_bad";
    for (command, why) in [
        ("python3 -m unittest || true", names_bad),
        ("python3 -m pytest -k off", "no test ran"),
        ("node --test", "no test ran"),
        ("go test ./...", "no test ran"),
    ] {
        let result = project.observe(command).result;
        assert_eq!(result.outcome(), Outcome::Failed, "{command}");
        assert_eq!(result.detail, format!("exited with 0, but {why}"));
    }
    let appends = "echo first > log; env -i PATH=\"$PATH\" python3 -m unittest -k good >> log; grep first log";
    for command in [
        appends,
        "python3 -m pytest --collect-only",
        "! python3 -m unittest",
    ] {
        assert!(project.passes(command), "{command}");
    }
}

#[test]
fn a_process_that_a_test_leaves_behind_does_not_hold_up_the_run() {
    let start = "import subprocess\nsubprocess.Popen(['tail', '-f', '/dev/null'])\n";
    let files = [PYTHON[0], PYTHON[1], Append("calc.py", start)];
    let project = Project::new("true", &files);
    assert!(project.passes("python3 -m unittest -k good"));
}

#[test]
fn an_unknown_runner_works_by_exit_code_and_the_proof_says_what_was_lost() {
    let files = [
        PYTHON[0],
        Write("check.py", "import calc\nassert calc.add(1, 2) == 3\n"),
    ];
    let project = Project::new("python3 check.py", &files);
    let proof = project.grades(Grade::Proved, &[Replace("calc.py", "-", "+")]);
    assert_eq!(proof.witnesses, ["`python3 check.py`"]);
    assert!(proof.limits[0].contains("no results per test"));
}

#[test]
fn a_version_manager_that_looks_on_the_path_again_finds_the_real_program() {
    let manager = r#"#!/bin/sh
[ "$((DEPTH += 1))" -lt 5 ] && export DEPTH || exit 9
exec "$(PATH=$(echo "$PATH" | sed 's|[^:]*/manager:||') command -v node)" "$@""#;
    let project = Project::new("true", &[Write("manager/node", manager)]);
    let command = r#"chmod +x manager/node; PATH="${PATH%%:*}:$PWD/manager:${PATH#*:}" node -e 0"#;
    assert!(project.passes(command));
}
