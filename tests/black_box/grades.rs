//! What a grade does to a run, and where its owner sees it.

use pushloop_tests::*;

use crate::calc::{self, FROM_IMPLEMENT, run_goal};

const UNTESTED: &str = "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a * b\n";
const RED: &str = "import unittest\nclass Old(unittest.TestCase):
    def test_rounding(self):\n        self.assertEqual(round(0.5), 1)\n";

fn implement_card(world: &World) -> Value {
    let mut cards = world.cards().into_iter();
    cards.rfind(|it| it["phase"] == "implement").unwrap()
}

#[test]
fn proved_work_says_so_first_and_opens_a_pull_request_that_is_ready() {
    let world = calc::world();
    world.play(calc::implement("-"));

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    assert_eq!(run["proof"], "proved");
    assert_eq!(implement_card(&world)["proof"], "proved");
    let top = "**Proof: proved**. `test_sub.SubTest.test_sub fails without the change";
    let report = world.report(&run);
    assert!(report.lines().nth(2).unwrap().starts_with(top), "{report}");
    let opened = &world.github.pull_requests()[0];
    assert!(opened["body"].as_str().unwrap().starts_with(top));
    assert_eq!(opened["draft"], false);
}

#[test]
fn code_that_nothing_notices_goes_back_once_and_then_is_a_draft() {
    let world = calc::world();
    world.play([write("calc.py", UNTESTED), submit(), submit()]);

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    assert_has!(
        world.model.asked_by("builder")[2].opening(),
        "Nothing noticed",
        "calc.py:5-6"
    );
    assert_eq!(world.model.asked_by("critic").len(), 1);
    let card = implement_card(&world);
    assert_eq!([&run["proof"], &card["proof"]], ["unproved"; 2]);
    assert_fields!(card, attempts = 2, bounces = 0);
    let opened = &world.github.pull_requests()[0];
    assert_eq!(opened["draft"], true);
    assert!(world.cards().iter().all(|it| it["proof"] == "unproved"));
    assert_has!(opened["body"], "**Proof: unproved**", "calc.py:5-6");
}

#[test]
fn documents_alone_are_unproved_at_once_even_where_there_are_no_drafts() {
    let world = calc::world();
    world.github.refuse_drafts();
    world.play([write("README.md", "It subtracts.\n"), submit()]);

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    assert_eq!(run["proof"], "unproved");
    assert_eq!(
        world.github.pull_requests()[0]["title"],
        format!("Draft: {}", calc::GOAL)
    );
}

#[test]
fn required_proof_blocks_unproved_work_and_lets_a_refactoring_through() {
    let world = calc::world();
    for work in [
        vec![write("calc.py", UNTESTED), submit(), submit()],
        vec![write("README.md", "It subtracts.\n"), submit()],
    ] {
        world.play(work);
        let run = run_goal(&world, &calc::implementing(&["--require-proof"]), 3);
        assert_has!(run["reason"], "Proof is required");
        assert_fields!(run, proof = "unproved", commit = Value::Null);
    }
    assert!(world.model.asked_by("critic").is_empty());

    world.configure("run.require_proof = true");
    world.play([edit("calc.py", "a + b", "b + a"), submit()]);
    assert_eq!(run_goal(&world, FROM_IMPLEMENT, 0)["proof"], "preserved");
}

#[test]
fn a_changed_test_needs_a_reason_which_the_critic_and_the_owner_are_shown() {
    let world = calc::world();
    let why = "Sums now start from one.";
    let work = [
        edit("calc.py", "a + b", "a + b + 1"),
        edit("test_calc.py", "3), 5", "3), 6"),
        submit(),
        call("submit", json!({"summary": "Done.", "test_changes": why})),
        // The reason holds without being given again.
        submit(),
    ];
    let mut verdicts = vec![accept(), reject("Look again.")];
    let critic = move |_: &Asked| verdicts.pop().unwrap();
    world.model.answer(script_with_critic(work, critic));

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    assert_eq!(run["proof"], "proved");
    assert_has!(
        world.model.asked_by("builder")[3].opening(),
        "test_add",
        "say why in `test_changes`"
    );
    let shown = world.model.asked_by("critic")[1].opening();
    let (_, change) = shown.split_once("Before:").unwrap();
    let (before, after) = change.split_once("After:").unwrap();
    assert!(shown.contains(why) && before.contains("3), 5") && after.contains("3), 6"));
    for text in [
        world.report(&run),
        world.github.pull_requests()[0]["body"].to_string(),
    ] {
        assert_has!(text, "`test_calc.py: test_add`: changed", why);
    }
}

#[test]
fn unrelated_red_tests_are_refused_before_any_model_call_unless_they_are_tolerated() {
    let world = calc::world();
    world.commit(&[("test_old.py", RED)]);
    world.play(calc::implement("-"));

    let refused = run_goal(&world, FROM_IMPLEMENT, 3);

    assert_has!(
        refused["reason"],
        "test_old.Old.test_rounding",
        "--tolerate-failing"
    );
    assert!(world.model.asked_by("builder").is_empty());

    let id = refused["id"].as_str().unwrap();
    let run = world.json(&["run", "--continue", id, "--tolerate-failing"]);
    assert_fields!(run, state = "done", proof = "proved");
    assert_has!(
        world.report(&run),
        "tolerated: `test_old.Old.test_rounding`"
    );

    world.configure("run.tolerate_failing = true");
    world.play(calc::implement("-"));
    assert_eq!(run_goal(&world, FROM_IMPLEMENT, 0)["proof"], "proved");
}

#[test]
fn a_flaky_test_costs_no_attempt() {
    let world = calc::world();
    // It fails on its second run in each sandbox, which for the critic is on the work.
    let flaky = "import os, unittest\nclass A(unittest.TestCase):\n    def test_chance(self):
        with open(os.path.expanduser('~/runs'), 'a') as runs:
            runs.write('x')\n            self.assertNotEqual(runs.tell(), 2)\n";
    world.commit(&[("test_chance.py", flaky)]);
    world.play(calc::implement("-"));

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    assert_eq!(implement_card(&world)["attempts"], 1);
    assert_has!(
        world.report(&run),
        "on one commit: `test_chance.A.test_chance`"
    );
}

#[test]
fn the_critics_test_reaches_the_builder_only_if_the_work_fails_it() {
    let world = calc::world();
    let showing = |finding: &str, assertion: &str| {
        let test = format!(
            "class Shown(unittest.TestCase):\n    def test_it(self):\n        assert {assertion}"
        );
        call(
            "verdict",
            json!({"accept": false, "findings": [finding], "test_path": "test_sub.py", "test": test}),
        )
    };
    let mut verdicts = vec![
        accept(),
        showing("It goes below zero.", "calc.sub(1, 2) == 0"),
        showing("It cannot take zero.", "calc.sub(7, 0) == 7"),
    ];
    let mending = vec![
        submit(),
        edit("calc.py", "a - b", "max(a - b, 0)"),
        submit(),
    ];
    let work = [calc::implement("-"), mending].concat();
    let critic = move |_: &Asked| verdicts.pop().unwrap();
    world.model.answer(script_with_critic(work, critic));

    run_goal(&world, FROM_IMPLEMENT, 0);

    let asked = world.model.asked_by("builder");
    assert_has!(asked[3].opening(), "It cannot take zero.", "Not reproduced");
    assert_lacks!(asked[3].opening(), "sub(7, 0)");
    assert_has!(
        asked[4].opening(),
        "Reproduced",
        "calc.sub(1, 2) == 0",
        "AssertionError"
    );
}

#[test]
fn without_a_remote_the_report_speaks_of_none() {
    let world = calc::world();
    world.git(&["remote", "remove", "origin"]);
    world.play(calc::implement("-"));

    let report = world.report(&run_goal(&world, FROM_IMPLEMENT, 0));

    assert!(!report.contains("the remote has") && !report.contains("pull request is known"));
    assert_has!(report, "your repository has");
}
