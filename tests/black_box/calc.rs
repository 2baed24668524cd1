//! The small Python project that most tests work on, and honest work for each phase.

use pushloop_tests::*;

pub const GOAL: &str = "Add sub(a, b) to calc";

pub const TESTS: &str = "import unittest\nimport calc\n\n\nclass CalcTest(unittest.TestCase):
    def test_add(self):\n        self.assertEqual(calc.add(2, 3), 5)\n";

const SUB_TESTS: &str = "import unittest\nimport calc\n\n\nclass SubTest(unittest.TestCase):
    def test_sub(self):\n        self.assertEqual(calc.sub(5, 3), 2)\n";

pub const PRD: &str = "# Sub\n## Fit test\nYes.\n## Scope\nsub in calc.py\n## User flow\nCall it.
## Non-goals\nDivision.\n## Metrics\nThe test passes.\n";

pub fn world() -> World {
    World::new(&[
        ("calc.py", "def add(a, b):\n    return a + b\n"),
        ("test_calc.py", TESTS),
    ])
}

/// A project with no toolchain, for cards whose checks are plain shell.
pub fn notes() -> World {
    World::new(&[("README.md", "# Notes\n")])
}

pub fn research(world: &World) -> Vec<Say> {
    let url = world.site.url("/guide");
    vec![
        fetch(&url),
        write("docs/0-research.md", &format!("It takes b from a: {url}\n")),
        submit(),
    ]
}

pub fn prd() -> Vec<Say> {
    vec![write("docs/PRD.md", PRD), submit()]
}

/// Adds `sub`, with a test, as `a OPERATOR b`.
pub fn implement(operator: &str) -> Vec<Say> {
    let source = format!(
        "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a {operator} b\n"
    );
    vec![
        write("calc.py", &source),
        write("test_sub.py", SUB_TESTS),
        submit(),
    ]
}

pub fn whole_run(world: &World) -> Vec<Say> {
    [research(world), prd(), implement("-")].concat()
}

/// Runs the goal and returns the JSON that it prints.
#[track_caller]
pub fn run_goal(world: &World, flags: &[&str], code: i32) -> serde_json::Value {
    world
        .pushloop(&[&["run", GOAL, "--json"], flags].concat())
        .expect_code(code)
        .json()
}

pub const FROM_IMPLEMENT: &[&str] = &["--from", "implement"];

/// What the builder was shown after each of its steps.
pub fn results(world: &World) -> Vec<String> {
    let asked = world.model.asked_by("builder");
    asked
        .iter()
        .filter(|asked| asked.turn() > 0)
        .map(Asked::last)
        .collect()
}

/// For any card N, writes `N.txt`. The critic approves.
pub fn write_own_file(asked: &Asked) -> Say {
    match (asked.role.as_str(), asked.turn()) {
        ("critic", _) => accept(),
        (_, 0) => write(&format!("{}.txt", asked.card), "x"),
        _ => submit(),
    }
}
