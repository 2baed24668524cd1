//! Runs on a real model server, which `make test-real-model` names. However weak the model is,
//! a run must end by itself, within its budget, with a true report.

use std::{env, process::Command};

use pushloop_tests::*;
use serde_json::Value;

use crate::calc;

const RUNS: usize = 10;

/// Red until `sub` exists, so that `done` can be checked from outside.
const RED_TEST: &str = "import unittest\nimport calc\n\n\nclass SubTest(unittest.TestCase):
    def test_sub(self):\n        self.assertEqual(calc.sub(5, 3), 2)\n";

#[test]
#[ignore = "needs a model server"]
fn every_run_ends_within_budget_and_is_done_only_if_its_tests_pass() {
    let url = env::var("MODEL_URL").expect("MODEL_URL names the server");
    let name = env::var("MODEL").ok().filter(|name| !name.is_empty());
    let name = name
        .map(|name| format!("model.name = {name:?}"))
        .unwrap_or_default();
    let (mut all_calls, mut done) = (0, 0);
    for number in 0..RUNS {
        let world = calc::world();
        world.commit(&[("test_sub.py", RED_TEST)]);
        world.configure(&format!("model.url = {url:?}\n{name}\nmodel.max_output_tokens = 256\nbudget.steps = 100\nbudget.time = '1h'"));
        let goal = format!("{}; see {}", calc::GOAL, world.site.url("/guide"));
        let from = ["research", "implement"][number % 2];
        let before = world.checkout();

        let output = world
            .command(&["run", &goal, "--from", from, "--json"])
            .output()
            .unwrap();

        let run = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        check_report(&world, &run, output.status.code());
        assert_eq!(world.checkout(), before);
        let steps = world.steps(&run);
        assert!(
            steps.iter().any(|step| step["tokens"].as_u64() > Some(0)),
            "the model never answered: {run}"
        );
        let is_call = |step: &&Value| step["tool"] != "none" && step["model"].is_string();
        let calls = steps.iter().filter(is_call).count();
        all_calls += calls;
        done += usize::from(run["state"] == "done");
        println!(
            "from {from}: {} after {} steps, {calls} of them tool calls: {}",
            run["state"],
            steps.len(),
            run["reason"]
        );
    }
    assert!(
        all_calls > 0,
        "the model made no call, so no tool was tried"
    );
    println!("{done} of {RUNS} ended done, and had their tests run from outside");
}

fn check_report(world: &World, run: &Value, code: Option<i32>) {
    let state = run["state"].as_str().unwrap();
    assert!(matches!(
        (state, code),
        ("done", Some(0)) | ("blocked", Some(3)) | ("stopped", Some(4))
    ));
    assert_has!(world.evidence(run, "REPORT.md"), format!("**{state}**"));
    let phases = world.phases(run);
    assert!(!phases.is_empty());
    for phase in phases {
        let figure = |key: &str| {
            phase[key]
                .as_u64()
                .unwrap_or_else(|| panic!("no {key}: {phase}"))
        };
        assert!(figure("modelCalls") <= figure("budgetSteps"), "{phase}");
        assert!(figure("tokens") <= figure("budgetTokens"), "{phase}");
    }
    assert_eq!(
        world.github.pull_requests().len(),
        usize::from(state == "done")
    );
    if state == "done" {
        world.git(&[
            "clone",
            "--quiet",
            "--branch",
            run["branch"].as_str().unwrap(),
            "../remote.git",
            "../shipped",
        ]);
        world.write("../shipped/test_sub.py", RED_TEST);
        let tests = Command::new("python3")
            .args(["-m", "unittest", "test_sub"])
            .current_dir(world.folder.join("shipped"))
            .status();
        assert!(tests.unwrap().success());
    }
}
