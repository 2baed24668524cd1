use std::time::Duration;

use proto::Grade::{Preserved, Proved, Unproved};
use proto::Outcome;

use super::Step::{self, Append, Replace, Write};
use super::{Project, wait};
use crate::Reproduction;

pub(super) const TESTS: &str = "test_calc.py";
pub(super) const TRIPLE: Step = Append("calc.py", "\ndef triple(n):\n    return n * 3\n");
pub(super) const TRIPLE_TEST: Step = Append(
    TESTS,
    "\n    def test_triple(self):\n        self.assertEqual(calc.triple(2), 6)\n",
);

const TRIPLE_EXISTS: Step = Append(TESTS, "\n    def test_triple(self):\n        calc.triple\n");

/// A green project. Its one unrelated test writes a line to the log whenever it runs.
pub(super) fn project() -> Project {
    let calc = "def double(n):\n    return n * 2\n\ndef _half(n):\n    return n // 2\n";
    let tests = "import os, unittest
import calc, report

class Calc(unittest.TestCase):
    def test_double(self):
        self.assertEqual(calc.double(4), 8)

    def test_report(self):
        self.assertEqual(report.middle(9), 4)

    def test_slow(self):
        with open(os.path.expanduser('~/log'), 'a') as log: log.write('whole\\n')
";
    let report = "import calc\ndef middle(n):\n    return calc._half(n)\n";
    let files = [
        Write("calc.py", calc),
        Write("report.py", report),
        Write(TESTS, tests),
    ];
    Project::new("python3 -m unittest", &files)
}

/// A test of one line, for the end of `TESTS`.
fn test(name: &str, line: &str) -> String {
    format!("\n    def test_{name}(self):\n        {line}\n")
}

#[test]
fn work_that_no_test_would_miss_is_unproved() {
    let project = project();
    for work in [
        Write("README.md", "Triples."),
        Append("calc.py", "# triple\n"),
    ] {
        assert!(!project.grades(Unproved, &[work]).wants_tests);
    }

    for test in [
        String::new(),
        test("triple", "self.assertTrue(hasattr(calc, 'triple'))"),
        test("triple", "calc.triple(2)"),
    ] {
        let proof = project.grades(Unproved, &[TRIPLE, Append(TESTS, &test)]);
        let stub = "calc.py:7-8: `triple` made to `return None`";
        assert_eq!(proof.survivors, [stub]);
        assert!(proof.wants_tests);
    }
}

#[test]
fn a_touch_on_tested_code_lends_no_proof_to_the_rest() {
    let project = project();
    let touch = Replace("calc.py", "n * 2", "2 * n");
    project.grades(Unproved, &[TRIPLE, touch]);
    project.grades(Unproved, &[TRIPLE, touch, TRIPLE_EXISTS]);
    let bites_elsewhere = Append(TESTS, "        assert calc.double(1) == 2\n");
    project.grades(Unproved, &[TRIPLE, touch, TRIPLE_EXISTS, bites_elsewhere]);
}

#[test]
fn a_function_of_any_shape_can_be_broken() {
    let project = project();
    for code in [
        "triple = lambda n: n\n",
        "triple = double\n",
        "async def triple(n):\n    yield n\n",
    ] {
        let proof = project.grades(Unproved, &[Append("calc.py", code), TRIPLE_EXISTS]);
        assert!(proof.wants_tests, "{proof:?}");
    }
}

#[test]
fn a_test_that_bites_proves_and_other_survivors_are_only_listed() {
    let mut project = project();
    project.mutation_time = Duration::MAX;
    let guard = "    if n is None:\n        return 0\n    return n * 3";
    let guarded = Replace("calc.py", "    return n * 3", guard);
    let proof = project.grades(Proved, &[TRIPLE, guarded, TRIPLE_TEST]);
    assert_eq!(proof.witnesses, ["test_calc.Calc.test_triple"]);
    assert_eq!(proof.survivors, ["calc.py:9: `0` made `1`"]);
    assert_eq!((proof.wants_tests, proof.faults_untried), (false, 0));

    project.mutation_time = Duration::ZERO;
    let proof = project.grades(Proved, &[TRIPLE, guarded, TRIPLE_TEST]);
    assert_eq!((proof.faults_noticed, proof.faults_untried), (1, 5));
}

#[test]
fn a_test_that_only_asks_for_no_crash_proves_a_fix_of_that_crash() {
    let project = project();
    let fix = Replace("calc.py", "n // 2", "(n or 0) // 2");
    let test = test("none", "calc._half(None)");
    project.grades(Proved, &[fix, Append(TESTS, &test)]);
}

#[test]
fn a_refactoring_is_preserved_if_some_test_notices_it_broken() {
    let mut project = project();
    project.grades(Preserved, &[Replace("calc.py", "n * 2", "n + n")]);
    // No test names `_half`, and the one that is added does not reach it.
    let other = test("zero", "assert not calc.double(0)");
    let indirect = Replace("calc.py", "n // 2", "int(n / 2)");
    project.grades(Preserved, &[indirect, Append(TESTS, &other)]);

    let sorted = Replace("report.py", "import calc", "import os, calc");
    project.grades(Preserved, &[sorted]);

    project.land(&[TRIPLE]);
    project.grades(Unproved, &[Replace("calc.py", "n * 3", "3 * n")]);
}

#[test]
fn a_review_runs_the_whole_suite_once_when_its_base_is_known() {
    let mut project = project();
    project.mutation_time = Duration::MAX;
    project.observe("python3 -m unittest");
    assert_eq!(project.take_log().len(), 1);
    project.grades(Proved, &[TRIPLE, TRIPLE_TEST]);
    assert_eq!(project.take_log().len(), 1);

    project.land(&[TRIPLE, TRIPLE_TEST]);
    project.grades(Preserved, &[Replace("calc.py", "n * 3", "n + n + n")]);
    assert_eq!(project.take_log().len(), 1);
}

#[test]
fn tests_alone_do_not_build_a_goal_that_asks_for_code() {
    let mut project = project();
    let test = test("zero", "calc.double(0)");
    let test = [Append(TESTS, &test)];
    project.goal = Some("Handle the latest special numbers");
    assert_eq!(project.examine(&test).outcome, Outcome::Failed);
    project.goal = Some("Cover zero in the tests");
    project.grades(Unproved, &test);
}

#[test]
fn a_reviewers_test_counts_only_if_it_runs_and_fails() {
    let project = project();
    let reproduce = |path, body: &str| {
        let test = format!(
            "import unittest, calc\nclass A(unittest.TestCase):\n  def test_a(self): {body}"
        );
        let examiner = project.examiner();
        wait(examiner.reproduce(&project.tip, &project.checks, path, &test)).unwrap()
    };
    for path in ["test_new.py", TESTS] {
        let found = reproduce(path, "self.assertEqual(calc.double(1), 3)");
        assert!(matches!(found, Reproduction::Fails(shown) if shown.contains("2 != 3")));
    }
    assert_eq!(reproduce(TESTS, "pass"), Reproduction::Passes);
    for (path, body) in [
        ("test_new.py", "pass\nimport missing"),
        ("tests/unfound/test_a.py", "self.fail()"),
        ("../test_a.py", "self.fail()"),
        ("calc.py", "self.fail()"),
    ] {
        let found = reproduce(path, body);
        assert!(matches!(found, Reproduction::DidNotRun(_)), "{path}");
    }
}
