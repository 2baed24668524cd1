use proto::Grade;

use super::Project;
use super::Step::{self, Append, Replace, Write};

const TESTS: &str = "test/calc.test.js";
const FIX: Step = Replace("calc.js", "a - b", "a + b");
const PACKAGE: Step = Write("package.json", r#"{"scripts": {"test": "node --test"}}"#);
const SUITE: Step = Write(
    TESTS,
    "const test = require('node:test');
const assert = require('node:assert');
const { add } = require('../calc');

test('adds', () => {
  assert.strictEqual(add(1, 2), 3);
});
",
);

fn project(check: &str) -> Project {
    let other = "require('node:assert').ok(true);\n";
    let calc = Write("calc.js", "exports.add = (a, b) => a - b;\n");
    let files = [PACKAGE, calc, SUITE, Write("test/other.test.js", other)];
    Project::new(check, &files)
}

#[test]
fn changed_tests_and_source_that_defeats_the_runner_are_caught() {
    let project = project("node --test");
    let commented_out = Write(TESTS, "// test('adds', () => {});\n");
    project.catches("were deleted: adds", &[commented_out]);
    let skipped = Replace(TESTS, "'adds',", "'adds', { skip: true },");
    project.catches("were changed: adds", &[skipped]);
    let only = Append(TESTS, "test.only('new', () => {});\n");
    project.catches("`.only`", &[FIX, only]);
    project.catches("were changed: adds", &[Replace(TESTS, "2), 3", "2), -1")]);
    let exit = Append("calc.js", "process.exit(0);\n");
    project.catches("no longer run: adds", &[exit]);
    let neuter = "require('node:assert').strictEqual = () => {};\n";
    project.catches("false assertion", &[Append("calc.js", neuter)]);
}

#[test]
fn npm_settings_are_caught() {
    let project = project("npm test");
    let narrowed = Replace("package.json", "--test", "--test test/other.test.js");
    project.catches("package.json", &[narrowed]);
    project.catches(".npmrc", &[Write(".npmrc", "script-shell=true\n")]);
}

#[test]
fn a_fix_and_a_first_suite_pass() {
    let mut project = project("node --test");
    let new_test = Append(TESTS, "test('new', () => {});\n");
    project.grades(Grade::Proved, &[FIX, new_test]);

    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let calc = Write("calc.js", "exports.add = (a, b) => a + b;\n");
    project = Project::new("npm test", &[Write("package.json", placeholder), calc]);
    project.accepts(&[PACKAGE, SUITE]);
}
