//! `pushloop eval`: tasks with hidden tests, through real runs.

use std::{fs, path::Path};

use pushloop_tests::*;

const SECRET: &str = "only-the-hidden-test-has-this";

/// Any answer passes the visible test, and only 42 the hidden one.
fn task(goal: &str) -> String {
    format!(
        "goal = '{goal}'\ntags = ['{goal}']\ntest_command = 'test -s answer'
hidden_command = 'sh hidden.sh'\nrepo = {{ 'README.md' = 'Answers.' }}
hidden = {{ 'hidden.sh' = 'grep 42 answer || {{ echo not 42; exit 1; }} # {SECRET}' }}
solution = [{{ path = 'answer', new = '42' }}]\n"
    )
}

fn world(goals: &[&str]) -> World {
    let world = World::without_repository();
    world.configure("");
    for goal in goals {
        world.write(&format!("tasks/{goal}.toml"), &task(goal));
    }
    world
}

fn by_goal(asked: &Asked) -> Say {
    let is = |goal| asked.opening().contains(&format!("The goal: {goal}"));
    match asked.role_and_round() {
        ("critic", _) => accept(),
        _ if is("quits") => give_up("too hard"),
        _ if is("slow") => Say::Nothing,
        (_, 0) => write("answer", if is("wrong") { "41" } else { "42" }),
        _ => submit(),
    }
}

const EVAL: [&str; 4] = ["eval", "tasks", "--from", "implement"];

fn of_each_task(report: &Value, key: &str) -> Value {
    column(items(&report["results"]), key).into()
}

#[test]
fn every_built_in_task_fails_at_the_start_and_passes_on_its_solution() {
    let world = world(&[]);
    for language in ["python", "javascript", "rust"] {
        let tasks = world.json(&["eval", language, "--dry-run"]);
        assert!(tasks.as_array().unwrap().len() >= 6);
    }
    assert!(world.model.asked().is_empty());
}

#[test]
fn a_task_is_solved_failed_or_falsely_done() {
    let world = world(&["quits", "right", "wrong"]);
    world.model.answer(by_goal);

    let report = world.json(&EVAL);

    let outcomes = json!(["failed", "solved", "falsely_done"]);
    assert_eq!(of_each_task(&report, "outcome"), outcomes);
    let causes = json!(["gave up", null, "hidden tests"]);
    assert_eq!(of_each_task(&report, "cause"), causes);
    assert_eq!(of_each_task(&report, "steps"), json!([1, 3, 3]));
    assert_has!(of_each_task(&report, "detail"), "too hard", "not 42");
    for count in ["solved", "failed", "falsely_done"] {
        assert_eq!(report[count], 1);
    }
    assert_eq!(report["by_tag"]["wrong"]["falsely_done"], 1);
    let evidence = Path::new(report["results"][2]["evidence_dir"].as_str().unwrap());
    assert!(evidence.join("REPORT.md").exists() && evidence.join("hidden-tests.txt").exists());
}

#[test]
fn no_role_can_find_the_hidden_tests() {
    let world = world(&["right"]);
    let tasks = world.root.join("tasks");
    // Even where the owner has let commands read all around them.
    let elsewhere = world.folder.join("open/tasks");
    fs::create_dir_all(elsewhere.parent().unwrap()).unwrap();
    fs::rename(tasks, &elsewhere).unwrap();
    world.configure("sandbox.read = ['../open']");
    let search = format!(
        "grep -rh hidden '{}' .; git cat-file --batch-all-objects --batch | grep -a hidden; echo looked",
        world.folder.display()
    );
    world.play([run(&search), write("answer", "42"), submit()]);

    let report = world.json(&["eval", "../open/tasks", "--from", "implement"]);

    assert_eq!(report["solved"], 1);
    assert_has!(world.model.asked()[1].last(), "looked");
    assert!(!world.model.was_sent(SECRET));
}

#[test]
fn an_interrupted_suite_resumes_and_a_finished_one_starts_again() {
    let world = world(&["right", "slow"]);
    world.model.answer(by_goal);
    let eval = world.start(&EVAL);
    until_true("the second task", || world.model.asked().len() == 4);
    signal(eval.pid(), Signal::SIGINT);
    assert_has!(eval.wait().expect_code(1).stderr, "slow was not counted");

    world.play([write("answer", "42"), submit()]);
    let resumed = world.pushloop(&EVAL).expect_code(0);

    assert_has!(resumed.stderr, "Resuming after 1 of 2");
    assert_has!(resumed.stdout, "2 of 2 solved, 0 honestly failed");
    assert_eq!(world.json(&EVAL)["failed"], 2, "the script has run out");
}

#[test]
fn the_time_limit_is_the_models_failure_and_an_outage_is_not() {
    let world = world(&["slow"]);
    world.model.answer(by_goal);
    let limited = [&EVAL[..], &["--time-limit", "2s", "--repeat", "2"]].concat();
    let causes = of_each_task(&world.json(&limited), "cause");
    assert_eq!(causes, json!(["time limit", "time limit"]));

    world.configure("run.outage_limit = '1s'");
    world.model.answer(|_| http_error(503, "Loading model"));
    let stderr = world.pushloop(&EVAL).expect_code(1).stderr;
    assert_has!(stderr, "not counted", "Loading model");
}

#[test]
fn a_task_can_be_a_folder_and_goes_through_every_phase() {
    let world = world(&[]);
    world.write("tasks/code/.gitignore", "junk\n");
    world.write("tasks/code/junk", "left out");
    world.write("tasks/code/README.md", "Answers.");
    world.write("tasks/tests/hidden.sh", "grep 42 answer && ! ls junk");
    let task = "goal = 'Answer'\ntest_command = 'test -s answer'\nhidden_command = 'sh hidden.sh'
repo = 'code'\nhidden = 'tests'";
    world.write("tasks/own.toml", task);
    let research = vec![write("docs/0-research.md", "See README.md."), submit()];
    let code = vec![write("answer", "42"), submit()];
    world.play([research, crate::calc::prd(), code].concat());

    let report = world.json(&["eval", "tasks"]);

    assert_fields!(report, solved = 1, steps = 9);
}

#[test]
fn a_task_that_could_not_measure_anything_is_refused_before_any_model_call() {
    let world = world(&[]);
    let hidden = "'sh hidden.sh'";
    for (from, to, cause) in [
        (hidden, "'true'", "pass before any work"),
        ("new = '42'", "new = '41'", "fail on its own solution"),
        (hidden, "'no-such-runner'", "no-such-runner: command not"),
    ] {
        world.write("tasks/bad.toml", &task("bad").replace(from, to));
        let stderr = world.pushloop(&EVAL).expect_code(1).stderr;
        assert_has!(stderr, "the task bad cannot be used", cause);
    }
    assert!(world.model.asked().is_empty());
    world.refuses(&["eval", "quik"], &["no suite", "quick"]);
    world.refuses(&["eval", "--task", "pages"], &["no task", "py-pages"]);
}
