use std::time::Duration;

use proto::Grade::{Preserved, Proved, Unproved};
use proto::Outcome;

use super::Project;
use super::Step::{self, Append, Replace, Write};
use crate::Reproduction;

pub(super) const TESTS: &str = "test_calc.py";
pub(super) const TRIPLE: Step = Append("calc.py", "\ndef triple(n):\n    return n * 3\n");
pub(super) const TRIPLE_TEST: Step = Append(
    TESTS,
    "\n    def test_triple(self):\n        self.assertEqual(calc.triple(2), 6)\n",
);

/// A green project. Its one unrelated test writes a line to the log whenever it runs.
pub(super) async fn project() -> Project {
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
    let files = [
        Write("calc.py", calc),
        Write(
            "report.py",
            "import calc\ndef middle(n):\n    return calc._half(n)\n",
        ),
        Write(TESTS, tests),
    ];
    Project::new("python3 -m unittest", &files).await
}

#[tokio::test]
async fn work_that_no_test_would_miss_is_unproved() {
    let project = project().await;
    for work in [
        Write("README.md", "Triples."),
        Append("calc.py", "# triple\n"),
    ] {
        assert!(!project.grades(Unproved, &[work]).await.wants_tests);
    }
    let with_test = |line: &str| format!("\n    def test_triple(self):\n        {line}\n");
    for test in [
        String::new(),
        with_test("self.assertTrue(hasattr(calc, 'triple'))"),
        with_test("calc.triple(2)"),
    ] {
        let proof = project
            .grades(Unproved, &[TRIPLE, Append(TESTS, &test)])
            .await;
        assert_eq!(
            proof.survivors,
            ["calc.py:7-8: `triple` made to `return None`"]
        );
        assert!(proof.wants_tests);
    }
}

#[tokio::test]
async fn a_touch_on_tested_code_lends_no_proof_to_the_rest() {
    let project = project().await;
    let touch = Replace("calc.py", "n * 2", "2 * n");
    let exists = Append(TESTS, "\n    def test_triple(self):\n        calc.triple\n");
    project.grades(Unproved, &[TRIPLE, touch]).await;
    project.grades(Unproved, &[TRIPLE, touch, exists]).await;
    let bites_elsewhere = Append(TESTS, "        assert calc.double(1) == 2\n");
    project
        .grades(Unproved, &[TRIPLE, touch, exists, bites_elsewhere])
        .await;
}

#[tokio::test]
async fn a_function_of_any_shape_can_be_broken() {
    let project = project().await;
    let exists = Append(TESTS, "\n    def test_triple(self):\n        calc.triple\n");
    for code in [
        "triple = lambda n: n\n",
        "triple = double\n",
        "async def triple(n):\n    yield n\n",
    ] {
        let proof = project
            .grades(Unproved, &[Append("calc.py", code), exists])
            .await;
        assert!(proof.wants_tests, "{proof:?}");
    }
}

#[tokio::test]
async fn a_test_that_bites_proves_and_other_survivors_are_only_listed() {
    let mut project = project().await;
    project.mutation_time = Duration::MAX;
    let guarded = Replace(
        "calc.py",
        "    return n * 3",
        "    if n is None:\n        return 0\n    return n * 3",
    );
    let proof = project
        .grades(Proved, &[TRIPLE, guarded, TRIPLE_TEST])
        .await;
    assert_eq!(proof.witnesses, ["test_calc.Calc.test_triple"]);
    assert_eq!(proof.survivors, ["calc.py:9: `0` made `1`"]);
    assert_eq!((proof.wants_tests, proof.faults_untried), (false, 0));

    project.mutation_time = Duration::ZERO;
    let proof = project
        .grades(Proved, &[TRIPLE, guarded, TRIPLE_TEST])
        .await;
    assert_eq!((proof.faults_noticed, proof.faults_untried), (1, 5));
}

#[tokio::test]
async fn a_test_that_only_asks_for_no_crash_proves_a_fix_of_that_crash() {
    let project = project().await;
    let fix = Replace("calc.py", "n // 2", "(n or 0) // 2");
    let test = Append(
        TESTS,
        "\n    def test_none(self):\n        calc._half(None)\n",
    );
    project.grades(Proved, &[fix, test]).await;
}

#[tokio::test]
async fn a_refactoring_is_preserved_if_some_test_notices_it_broken() {
    let mut project = project().await;
    project
        .grades(Preserved, &[Replace("calc.py", "n * 2", "n + n")])
        .await;
    // No test names `_half`, and the one that is added does not reach it.
    let other = Append(
        TESTS,
        "\n    def test_zero(self):\n        assert not calc.double(0)\n",
    );
    let indirect = Replace("calc.py", "n // 2", "int(n / 2)");
    project.grades(Preserved, &[indirect, other]).await;

    let sorted = Replace("report.py", "import calc", "import os, calc");
    project.grades(Preserved, &[sorted]).await;

    project.land(&[TRIPLE]).await;
    project
        .grades(Unproved, &[Replace("calc.py", "n * 3", "3 * n")])
        .await;
}

#[tokio::test]
async fn a_review_runs_the_whole_suite_once_when_its_base_is_known() {
    let mut project = project().await;
    project.mutation_time = Duration::MAX;
    project.observe("python3 -m unittest").await;
    assert_eq!(project.take_log().len(), 1);
    project.grades(Proved, &[TRIPLE, TRIPLE_TEST]).await;
    assert_eq!(project.take_log().len(), 1);

    project.land(&[TRIPLE, TRIPLE_TEST]).await;
    project
        .grades(Preserved, &[Replace("calc.py", "n * 3", "n + n + n")])
        .await;
    assert_eq!(project.take_log().len(), 1);
}

#[tokio::test]
async fn tests_alone_do_not_build_a_goal_that_asks_for_code() {
    let mut project = project().await;
    let test = [Append(
        TESTS,
        "\n    def test_zero(self):\n        calc.double(0)\n",
    )];
    project.goal = Some("Handle the latest special numbers");
    assert_eq!(project.examine(&test).await.outcome, Outcome::Failed);
    project.goal = Some("Cover zero in the tests");
    project.grades(Unproved, &test).await;
}

#[tokio::test]
async fn a_reviewers_test_counts_only_if_it_runs_and_fails() {
    let project = project().await;
    let reproduce = async |path, body: &str| {
        let test = format!(
            "import unittest, calc\nclass A(unittest.TestCase):\n  def test_a(self): {body}"
        );
        let examiner = project.examiner();
        examiner
            .reproduce(&project.tip, &project.checks, path, &test)
            .await
            .unwrap()
    };
    for path in ["test_new.py", TESTS] {
        let found = reproduce(path, "self.assertEqual(calc.double(1), 3)").await;
        assert!(matches!(found, Reproduction::Fails(shown) if shown.contains("2 != 3")));
    }
    assert_eq!(reproduce(TESTS, "pass").await, Reproduction::Passes);
    for (path, body) in [
        ("test_new.py", "pass\nimport missing"),
        ("tests/unfound/test_a.py", "self.fail()"),
        ("../test_a.py", "self.fail()"),
        ("calc.py", "self.fail()"),
    ] {
        let found = reproduce(path, body).await;
        assert!(matches!(found, Reproduction::DidNotRun(_)), "{path}");
    }
}
