//! Suites that are red or flaky before the work.

use proto::Grade::{Proved, Unproved};
use proto::Outcome;

use super::Step::{self, Append, Replace, Write};
use super::grades::{TESTS, TRIPLE, TRIPLE_TEST, project};
use super::wait;

const RED: Step = Append(TESTS, "\n    def test_broken(self):\n        self.fail()\n");

/// Fails whenever the log is empty, and then fills it.
const FLAKY: Step = Write(
    "test_chance.py",
    "import os, unittest
class Chance(unittest.TestCase):
    def test_chance(self):
        with open(os.path.expanduser('~/log'), 'a+') as log:
            log.seek(0)
            seen = 'chance' in log.read()
            log.write('chance\\n')
        assert seen
",
);
const CHANCE: &str = "test_chance.Chance.test_chance";

#[test]
fn red_tests_are_tolerated_only_on_request_beside_proved_work_that_breaks_nothing() {
    let mut project = project();
    project.land(&[RED]);
    let refused = project.examine(&[TRIPLE, TRIPLE_TEST]);
    assert!(refused.findings[0].contains("--tolerate-failing allows: test_calc.Calc.test_broken"));

    project.tolerate_failing = true;
    let proof = project.grades(Proved, &[TRIPLE, TRIPLE_TEST]);
    assert_eq!(proof.tolerated, ["test_calc.Calc.test_broken"]);
    let breaks = Replace("calc.py", "n * 2", "n");
    let empties = Replace(TESTS, "self.fail()", "pass");
    for (finding, work) in [
        ("only beside work that is proved", &[TRIPLE][..]),
        ("test_double", &[TRIPLE, TRIPLE_TEST, breaks]),
        ("were changed: test_broken", &[TRIPLE, TRIPLE_TEST, empties]),
    ] {
        let examination = project.examine(work);
        assert_eq!(examination.outcome, Outcome::Failed);
        assert!(examination.findings[0].contains(finding), "{examination:?}");
    }
}

#[test]
fn the_first_trial_refuses_only_a_goal_that_is_not_about_the_red_tests() {
    let mut project = project();
    project.land(&[RED, FLAKY]);
    let examiner = project.examiner();
    let try_goal = |goal| wait(examiner.first_trial(&project.tip, &project.checks[0], goal));
    let first = try_goal("Add triple(n)").unwrap();
    assert_eq!(first.flaky, [CHANCE]);
    let refusal = first.refusal.unwrap();
    assert!(refusal.contains(": test_calc.Calc.test_broken; pass --tolerate-failing"));
    assert_eq!(try_goal("Make it work").unwrap().refusal, None);
}

#[test]
fn a_flaky_test_is_reported_and_neither_fails_nor_proves_the_work() {
    let mut project = project();
    project.land(&[FLAKY]);
    // It fails on the base, and passes on work that has nothing to do with it.
    assert!(!project.passes("python3 -m unittest"));
    let proof = project.grades(Unproved, &[TRIPLE]);
    assert_eq!(proof.flaky, [CHANCE]);
    assert!(proof.witnesses.is_empty());

    assert!(project.passes("python3 -m unittest"));
    project.take_log();
    let proof = project.grades(Proved, &[TRIPLE, TRIPLE_TEST]);
    assert_eq!(proof.flaky, [CHANCE]);
}

#[test]
fn a_tolerated_test_does_not_hide_the_rest_of_the_command() {
    let mut project = project();
    project.land(&[RED, Write("lint.sh", "! grep -q TODO calc.py\n")]);
    project.check("python3 -m unittest && sh lint.sh");
    project.tolerate_failing = true;
    project.grades(Proved, &[TRIPLE, TRIPLE_TEST]);
    let untidy = project.examine(&[TRIPLE, TRIPLE_TEST, Append("calc.py", "# TODO\n")]);
    assert!(untidy.findings[0].contains("once the tolerated tests are left out"));
}
