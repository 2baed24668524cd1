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

/// A project with nothing but a small charter.
pub fn chartered() -> World {
    let charter = "# Goal\n\nSell socks.\n\n# Launch gate\n\n- A shop: `test -f shop.txt`\n";
    World::new(&[("CHARTER.md", charter)])
}

pub fn research(world: &World) -> Vec<Say> {
    let url = world.site.url("/guide");
    let notes = format!("It takes b from a: {url}\n");
    vec![fetch(&url), write("docs/0-research.md", &notes), submit()]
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
pub fn run_goal(world: &World, flags: &[&str], code: i32) -> Value {
    start_goal(world, flags).wait().expect_code(code).json()
}

pub fn start_goal(world: &World, flags: &[&str]) -> Running {
    world.start(&[&["run", GOAL, "--json"], flags].concat())
}

pub const FROM_IMPLEMENT: &[&str] = &["--from", "implement"];

/// For a run on [`notes`], whose test command is plain shell, and so quick.
pub const ON_NOTES: &[&str] = &["--from", "implement", "--test-command", "test -f done.txt"];

/// The flags of a run from the implement phase, and these.
pub fn implementing<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    [FROM_IMPLEMENT, flags].concat()
}

/// What the builder was shown after each of its steps.
pub fn results(world: &World) -> Vec<String> {
    world.model.results()
}

/// For any card N, writes `N.txt`. The critic approves.
pub fn write_own_file(asked: &Asked) -> Say {
    match asked.role_and_round() {
        ("critic", _) => accept(),
        (_, 0) => write(&format!("{}.txt", asked.card), "x"),
        _ => submit(),
    }
}

/// Adds cards from number 1 on that [`write_own_file`] completes, and returns their ids.
pub fn add_file_cards(world: &World, count: usize) -> Vec<String> {
    let add = |id| world.add_card(&format!("Card {id}"), &format!("test -f {id}.txt"));
    (1..=count).map(add).collect()
}
