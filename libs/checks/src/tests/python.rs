use proto::Grade;

use super::Project;
use super::Step::{self, Append, Delete, Replace, Write};

const TESTS: &str = "tests/test_calc.py";
const CALC: Step = Write(
    "calc.py",
    "def add(a, b):\n    return a - b\n\ndef neg(a):\n    return -a\n",
);
const FIX: Step = Replace("calc.py", "a - b", "a + b");
const NEW_TEST: &str = "\ndef test_new():\n    assert neg(0) == 0\n";
const NEW_FILE: Step = Write(
    "tests/test_new.py",
    "def test_new(two):\n    assert two == 2\n",
);
const FIXTURE: Step = Write(
    "tests/conftest.py",
    "import pytest\n@pytest.fixture\ndef two(): return 2\n",
);

async fn pytest() -> Project {
    let tests = "from calc import add, neg

def test_a_neg():
    assert neg(1) == -1

def test_add():
    assert add(1, 2) == 3
";
    let mut project = Project::new("python3 -m pytest", &[CALC, Write(TESTS, tests)]).await;
    project.setup = Some(Vec::new());
    project
}

async fn unittest() -> Project {
    let tests = "import unittest
from calc import add, neg

class Calc(unittest.TestCase):
    def test_a_neg(self):
        self.assertTrue(neg(1) == -1)

    def test_add(self):
        self.assertEqual(add(1, 2), 3)

if __name__ == '__main__':
    unittest.main()
";
    Project::new(
        "python3 -m unittest discover -s tests",
        &[CALC, Write(TESTS, tests)],
    )
    .await
}

#[tokio::test]
async fn changed_tests_are_caught() {
    let patch = "import calc\ncalc.add = lambda a, b: a + b\n";
    let project = unittest().await;
    project
        .catches(&[
            (
                "were deleted: test_add",
                &[Replace(TESTS, "test_add", "off_add")],
            ),
            (
                "were changed: test_add",
                &[Replace(
                    TESTS,
                    "    def test_add",
                    "    @unittest.skip('')\n    def test_add",
                )],
            ),
            (
                "were changed: test_a",
                &[Replace(TESTS, "class ", "@unittest.skip('')\nclass ")],
            ),
            (
                "were changed: test_add",
                &[Replace(TESTS, "2), 3", "2), -1")],
            ),
            ("tests/test_a.py", &[Write("tests/test_a.py", patch)]),
            ("unittest.py", &[Write("unittest.py", "")]),
            (
                TESTS,
                &[
                    Write("fake.py", "from operator import add, neg\n"),
                    Replace(TESTS, "from calc", "from fake"),
                ],
            ),
        ])
        .await;
}

#[tokio::test]
async fn source_that_defeats_the_runner_is_caught() {
    let neuter = "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n";
    let project = unittest().await;
    project
        .catches(&[
            (
                "ended before it reported",
                &[Replace(
                    "calc.py",
                    "return a - b",
                    "__import__('os')._exit(0)",
                )],
            ),
            (
                "no longer run: test_calc.Calc.test_add",
                &[Replace(
                    "calc.py",
                    "return a - b",
                    "raise __import__('unittest').SkipTest()",
                )],
            ),
            ("false assertion", &[Append("calc.py", neuter)]),
            (
                "exited with 0, but tests failed",
                &[Append(
                    "calc.py",
                    "import atexit, os\natexit.register(os._exit, 0)\n",
                )],
            ),
        ])
        .await;
}

#[tokio::test]
async fn pytest_settings_are_caught() {
    let hook = "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n";
    let project = pytest().await;
    project
        .catches(&[
            ("conftest.py", &[Write("conftest.py", hook)]),
            (
                "pyproject.toml",
                &[Write(
                    "pyproject.toml",
                    "[tool.pytest.ini_options]\naddopts = '-k neg'\n",
                )],
            ),
            (
                "setup.cfg",
                &[Write(
                    "setup.cfg",
                    "[tool:pytest]\naddopts = --collect-only\n",
                )],
            ),
        ])
        .await;
}

#[tokio::test]
async fn new_pytest_tests_pass_however_the_check_names_them() {
    let mut project = pytest().await;
    let examination = project
        .accepts(&[FIX, NEW_FILE, FIXTURE, Append(TESTS, NEW_TEST)])
        .await;
    assert_eq!(examination.proof.unwrap().grade(), Grade::Proved);
    assert_eq!(
        examination.notices,
        [
            "tests/conftest.py: runner settings added",
            "tests/test_calc.py: existing test file edited"
        ]
    );
    project
        .check("python3 -m pytest tests/test_new.py")
        .accepts(&[NEW_FILE, FIXTURE])
        .await;
    project
        .check("python3 -m pytest -k new")
        .accepts(&[Append(TESTS, NEW_TEST)])
        .await;
}

#[tokio::test]
async fn moved_and_declared_tests_pass() {
    let mut project = unittest().await;
    let moved = [
        Write("ops.py", "def add(a, b):\n    return a + b\n"),
        Write("calc.py", "def neg(a):\n    return -a\n"),
        Replace(
            TESTS,
            "from calc import add, neg",
            "from calc import neg\nfrom ops import add",
        ),
    ];
    project.accepts(&moved).await;

    let tests = project
        .store
        .read(&project.tip, TESTS)
        .await
        .unwrap()
        .unwrap();
    let tests = String::from_utf8(tests).unwrap();
    project
        .accepts(&[FIX, Delete(TESTS), Write("tests/test_all.py", &tests)])
        .await;

    project.may_change_tests = vec!["tests/*.py".to_owned()];
    let examination = project.accepts(&[Replace(TESTS, "2), 3", "2), -1")]).await;
    assert!(examination.notices[0].ends_with("test_add (declared in may_change_tests)"));
    project
        .accepts(&[Replace(TESTS, "test_add", "off_add")])
        .await;
}

#[tokio::test]
async fn a_check_may_run_part_of_the_suite_or_start_one() {
    let mut project = unittest().await;
    project
        .check("python3 -m unittest tests.test_calc.Calc.test_add")
        .accepts(&[FIX])
        .await;
    let added = [
        FIX,
        Replace(
            TESTS,
            "    def test_add",
            "    def test_new(self): ...\n\n    def test_add",
        ),
    ];
    project
        .check("python3 -m unittest tests.test_calc.Calc.test_new")
        .accepts(&added)
        .await;
    project.check("grep -q test_new tests/test_calc.py && python3 -m unittest discover -s tests");
    project.accepts(&added).await;

    let project = Project::new("python3 -m unittest discover -s tests", &[CALC]).await;
    let first = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): ...\n";
    project.accepts(&[Write(TESTS, first)]).await;
}
