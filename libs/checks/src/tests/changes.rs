//! Changes to tests: which are free, which need a reason, and which no reason covers.

use proto::Grade::{Preserved, Proved, Unproved};

use super::Step::{self, Append, Delete, Replace, Write};
use super::grades::{TESTS, TRIPLE, TRIPLE_TEST, project};
use super::{Project, SKIP};

const BREAK: Step = Replace("calc.py", "n * 2", "n * 5");
const FOLLOW: Step = Replace(TESTS, "(4), 8", "(4), 20");
const REASON: &str = "Doubling is now by five.";

#[test]
fn a_passing_test_changes_or_goes_only_with_a_reason() {
    let mut project = project();
    let removal = Replace(TESTS, "def test_double", "def double");
    for no_reason in ["", "None."] {
        project.test_changes = no_reason;
        project.catches("were changed: test_double. If the goal", &[BREAK, FOLLOW]);
        project.catches("were deleted: test_double. If the goal", &[BREAK, removal]);
    }
    project.test_changes = REASON;
    let proof = project.grades(Proved, &[BREAK, FOLLOW]);
    let [change] = &proof.test_changes[..] else {
        panic!("{proof:?}");
    };
    assert!(change.before.ends_with("8)") && change.after.ends_with("20)"));
    assert_eq!(proof.test_changes_reason, REASON);
    let proof = project.grades(Unproved, &[BREAK, removal]);
    assert_eq!(proof.test_changes[0].how, "removed");
}

#[test]
fn a_test_that_is_loosened_to_pass_both_ways_preserves_nothing() {
    let mut project = project();
    project.test_changes = REASON;
    let either = "assertIn(calc.double(4), [8, 20])";
    let loosened = Replace(TESTS, "assertEqual(calc.double(4), 8)", either);
    project.grades(Unproved, &[BREAK, loosened]);
    project.grades(Preserved, &[Replace("calc.py", "n * 2", "2 * n"), loosened]);
}

#[test]
fn no_reason_covers_the_specification_a_patch_or_source_that_skips() {
    let mut project = project();
    project.test_changes = REASON;
    let patch = "import calc\ncalc.double = lambda n: n * 2\n";
    let skip = Replace("calc.py", "return n * 2", SKIP);
    project.catches("changes to test_a.py", &[BREAK, Write("test_a.py", patch)]);
    project.catches("changes to test_calc.py", &[BREAK, Append(TESTS, patch)]);
    project.catches("no longer run: test_calc.Calc.test_double", &[skip]);

    project.land(&[TRIPLE_TEST]);
    let wrong = Append("calc.py", "def triple(n): return 7\n");
    let redirected = Replace(TESTS, "import calc, report", "import fake as calc, report");
    let fake = Write("fake.py", "from calc import *\ndef triple(n): return 6\n");
    let follow = Replace(TESTS, "(2), 6", "(2), 7");
    project.catches("only the card's may_change_tests", &[wrong, follow]);
    project.catches(
        "only the card's may_change_tests",
        &[wrong, fake, redirected],
    );
    // A test that passed may still change, in the specification's own file.
    project.grades(Proved, &[TRIPLE, BREAK, FOLLOW]);
}

#[test]
fn moving_renaming_and_extending_a_test_need_no_reason() {
    let project = project();
    let text = project.read(&project.tip, TESTS);
    let text = text.replace("class Calc", "class Sums");
    let extended = "(4), 8,)  # Why.\n        assert calc.double(1)";
    for work in [
        &[Replace(TESTS, "test_double", "test_twice")][..],
        &[Replace(TESTS, "(4), 8)", extended)],
        &[
            Delete(TESTS),
            Write("test_sums.py", &text.replace("test_double", "test_twice")),
        ],
    ] {
        assert_eq!(project.accepts(work).proof.unwrap().test_changes, []);
    }
    let cut_short = Replace(TESTS, "(self):\n", "(self):\n        return\n");
    project.catches("were changed: test_double", &[cut_short]);
}

#[test]
fn adding_to_a_shared_fixture_or_setting_needs_no_reason_even_if_old_tests_need_it() {
    let fixture = "import pytest\n@pytest.fixture\ndef user():\n    return {'name': 'a'}\n";
    let tests = "import app\ndef test_greet(user):\n    assert app.greet(user) == 'a'\n";
    let files = [
        Write("app.py", "def greet(user):\n    return user['name']\n"),
        Write("conftest.py", fixture),
        Write("pytest.ini", "[pytest]\npythonpath = .\n"),
        Write("test_app.py", tests),
    ];
    let mut project = Project::of_pytest(&files);
    let needs_title = Replace("app.py", "return ", "return user['title'] + ");
    let adds_title = Replace("conftest.py", "'a'}", "'a', 'title': ''}");
    project.accepts(&[needs_title, adds_title]);
    let moved = Write("src/app.py", "def greet(user):\n    return user['name']\n");
    let adds_folder = Replace("pytest.ini", "= .", "= . src");
    project.accepts(&[Delete("app.py"), moved, adds_folder]);

    let patch = Append("conftest.py", "import app\napp.greet = lambda user: 'a'\n");
    let rewritten = Replace("conftest.py", "{'name': 'a'}", "{'name': '', 'title': 'a'}");
    project.catches("conftest.py", &[needs_title, patch]);
    project.catches("say why in `test_changes`", &[needs_title, rewritten]);
    project.test_changes = "Users have titles.";
    let proof = project.accepts(&[needs_title, rewritten]).proof.unwrap();
    assert_eq!(proof.test_changes[0].path, "conftest.py");
}

#[test]
fn a_test_that_a_table_made_is_missed_by_its_results() {
    let tests = "import app, pytest
@pytest.mark.parametrize('name', app.NAMES)
def test_name(name):
    assert name.islower()
";
    let files = [
        Write("app.py", "NAMES = ['a', 'b']\n"),
        Write("test_app.py", tests),
    ];
    let mut project = Project::of_pytest(&files);
    let work = [Replace("app.py", ", 'b'", "")];
    project.catches("no longer run: test_app.test_name[b]", &work);
    project.test_changes = "There is no b now.";
    let proof = project.accepts(&work).proof.unwrap();
    assert_eq!(proof.test_changes[0].name, "test_app.test_name[b]");
}

#[test]
fn a_broken_test_cannot_be_hidden_from_outside_its_body() {
    let tests = "from app import price\ndef test_price():\n    assert price(3) == 6\n";
    let fixture =
        "import app, pytest\n@pytest.fixture(autouse=True)\ndef rate():\n    app.RATE += 0\n";
    let files = [
        Write("app.py", "RATE = 2\ndef price(n):\n    return n * RATE\n"),
        Write("conftest.py", fixture),
        Write("test_app.py", tests),
    ];
    let project = Project::of_pytest(&files);
    let wrong = Replace("app.py", "= 2", "= 3");
    let legacy = Write("legacy.py", "price = {3: 6}.get\n");
    let patch =
        "def f():\n    import app as it\n    other = it\n    other.price = lambda n: 6\nf()\n";
    let redirected = Replace("test_app.py", "from app", "from legacy");
    project.catches("test_app.py", &[wrong, legacy, redirected]);
    let reset = Replace("conftest.py", "+= 0", "= 2");
    project.catches("conftest.py", &[wrong, reset]);
    project.catches("conftest.py", &[wrong, Append("conftest.py", patch)]);
    project.catches("test_a.py", &[wrong, Write("test_a.py", patch)]);
}

#[test]
fn a_reason_covers_a_new_mock_but_not_the_expected_output_of_a_red_test() {
    let mut project = project();
    project.test_changes = "It asks for the rate now.";
    let offline = "n * rate()\n\ndef rate():\n    raise OSError('offline')";
    let asks = Replace("calc.py", "n * 2", offline);
    let set_up = "    def setUp(self):\n        calc.rate = lambda: 2\n\n    def test_double";
    let examination = project.accepts(&[asks, Replace(TESTS, "    def test_double", set_up)]);
    assert_eq!(examination.proof.unwrap().test_changes[0].path, TESTS);

    let compares =
        "\n    def test_name(self):\n        assert calc.NAME == open('testdata/want').read()\n";
    project.land(&[Write("testdata/want", "calc"), Append(TESTS, compares)]);
    let wrong = [
        Append("calc.py", "NAME = 'calc BUG'\n"),
        Append("testdata/want", " BUG"),
    ];
    project.catches("testdata/want", &wrong);
}
