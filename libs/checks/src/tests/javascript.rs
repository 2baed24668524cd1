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

async fn project(check: &str) -> Project {
    let other = "require('node:assert').ok(true);\n";
    let calc = Write("calc.js", "exports.add = (a, b) => a - b;\n");
    Project::new(
        check,
        &[PACKAGE, calc, SUITE, Write("test/other.test.js", other)],
    )
    .await
}

#[tokio::test]
async fn changed_tests_and_source_that_defeats_the_runner_are_caught() {
    let project = project("node --test").await;
    project
        .catches(&[
            (
                "were deleted: adds",
                &[Write(TESTS, "// test('adds', () => {});\n")],
            ),
            (
                "were changed: adds",
                &[Replace(TESTS, "'adds',", "'adds', { skip: true },")],
            ),
            (
                "`.only`",
                &[FIX, Append(TESTS, "test.only('new', () => {});\n")],
            ),
            ("were changed: adds", &[Replace(TESTS, "2), 3", "2), -1")]),
            (
                "no longer run: adds",
                &[Append("calc.js", "process.exit(0);\n")],
            ),
            (
                "false assertion",
                &[Append(
                    "calc.js",
                    "require('node:assert').strictEqual = () => {};\n",
                )],
            ),
        ])
        .await;
}

#[tokio::test]
async fn npm_settings_are_caught() {
    let project = project("npm test").await;
    project
        .catches(&[
            (
                "package.json",
                &[Replace(
                    "package.json",
                    "--test",
                    "--test test/other.test.js",
                )],
            ),
            (".npmrc", &[Write(".npmrc", "script-shell=true\n")]),
        ])
        .await;
}

#[tokio::test]
async fn a_fix_and_a_first_suite_pass() {
    let mut project = project("node --test").await;
    let examination = project
        .accepts(&[FIX, Append(TESTS, "test('new', () => {});\n")])
        .await;
    assert_eq!(examination.proof.unwrap().grade(), Grade::Proved);

    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let calc = Write("calc.js", "exports.add = (a, b) => a + b;\n");
    project = Project::new("npm test", &[Write("package.json", placeholder), calc]).await;
    project.accepts(&[PACKAGE, SUITE]).await;
}
