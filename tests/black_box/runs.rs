//! One sentence in, a pull request out.

use std::fs;

use pushloop_tests::*;

use crate::calc::{self, FROM_IMPLEMENT, GOAL, run_goal};

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn on_remote(world: &World, run: &Value) -> String {
    let listed = world.git(&["ls-remote", "origin", text(&run["branch"])]);
    listed.split('\t').next().unwrap().to_owned()
}

fn outcomes(world: &World, run: &Value) -> Vec<Value> {
    column(&world.phases(run), "outcome")
}

fn openings(world: &World, phase: &str) -> Vec<String> {
    let asked = world.model.asked_by("builder").into_iter();
    asked
        .filter(|asked| asked.phase == phase && asked.round() == 0)
        .map(|asked| asked.opening())
        .collect()
}

#[test]
fn a_run_goes_through_five_phases_to_a_pull_request() {
    let world = calc::world();
    world.write("calc.py", "# not committed\n");
    world.play(calc::whole_run(&world));
    let before = world.checkout();

    let finished = world.pushloop(&["run", GOAL, "--json"]).expect_code(0);

    let run = finished.json();
    assert_has!(
        finished.stderr,
        "uncommitted changes to calc.py",
        "phase test",
        "of share"
    );
    assert_fields!(run, state = "done", pr_url = PR_URL);
    assert_eq!(
        text(&run["branch"]),
        format!("pushloop/add-sub-a-b-to-calc-{}", text(&run["id"]))
    );
    assert_eq!(on_remote(&world, &run), run["commit"]);
    let range = format!("main..{}", text(&run["branch"]));
    let subjects = world.git(&["log", "--format=%s", &range]);
    assert_eq!(subjects, format!("{GOAL}\nPlan: {GOAL}\nResearch: {GOAL}"));
    let [pull_request] = &world.github.pull_requests()[..] else {
        panic!("not one pull request")
    };
    assert_eq!(pull_request["headRefName"], run["branch"]);
    assert_eq!(pull_request["baseRefName"], "main");
    assert_has!(
        text(&pull_request["body"]),
        "## Non-goals",
        "unittest",
        "| research | passed |"
    );
    assert_eq!(outcomes(&world, &run), ["passed"; 5]);
    assert_has!(
        world.report(&run),
        GOAL,
        "**done**",
        "Worst-case exposure",
        PR_URL
    );
    assert_has!(
        world.evidence(&run, "artifacts/test-output.txt"),
        "Ran 2 tests"
    );
    assert_has!(
        world.evidence(&run, "artifacts/diff-stat.txt"),
        "test_sub.py"
    );
    assert_eq!(world.evidence(&run, "artifacts/PRD.md"), calc::PRD);
    assert_eq!(world.evidence(&run, "artifacts/pr-url.txt").trim(), PR_URL);
    let steps = world.steps(&run);
    assert_has!(
        world.evidence(&run, text(&steps[0]["evidence"][0])),
        "takes b from a"
    );
    for step in steps {
        assert!(step["verified"] == true && step.get("costUSD").is_none());
    }
    assert!(world.model.asked().iter().all(|it| it.phase != "ship"));
    assert_eq!(world.checkout(), before);
}

#[test]
fn a_run_that_fails_its_tests_once_recovers() {
    let world = calc::world();
    let fix = vec![edit("calc.py", "a * b", "a - b"), submit()];
    let code = [calc::implement("*"), fix].concat();
    world.play([calc::research(&world), calc::prd(), code].concat());
    let before = world.checkout();

    let run = run_goal(&world, &[], 0);

    assert_has!(
        openings(&world, "implement")[1],
        "1. The check",
        "15 != 2",
        "sub in calc.py"
    );
    let reviews = world.model.asked_by("critic");
    assert_has!(reviews[0].opening(), "Subtraction takes b from a.");
    let reviewed: Vec<&str> = reviews.iter().map(|asked| asked.phase.as_str()).collect();
    assert_eq!(
        reviewed,
        ["research", "prd", "test"],
        "a failed check costs no model call"
    );
    assert_has!(world.shipped(&run, "calc.py"), "a - b");
    assert_eq!(world.checkout(), before);
}

#[test]
fn three_failures_block_a_run_and_a_new_one_goes_on_from_its_work() {
    let world = calc::world();
    let retry = |old, new| vec![edit("calc.py", old, new), submit()];
    let attempts = [
        calc::implement("*"),
        retry("a * b", "a // b"),
        retry("a // b", "a ** b"),
    ];
    world.play([calc::research(&world), calc::prd(), attempts.concat()].concat());
    let before = world.checkout();

    let run = run_goal(&world, &[], 3);

    let [_, second, third] = &openings(&world, "implement")[..] else {
        panic!("not three attempts")
    };
    assert_lacks!(second, "+def sub");
    assert_has!(
        third,
        "The whole diff so far",
        "+    return a // b",
        "+class SubTest"
    );
    assert_fields!(run, state = "blocked", pr_url = Value::Null);
    assert_eq!(
        outcomes(&world, &run),
        ["passed", "passed", "unfinished", "blocked", "not reached"]
    );
    assert_has!(
        world.report(&run),
        "**blocked** in test",
        "125 != 2",
        "PR was not opened"
    );
    assert_eq!(on_remote(&world, &run), "");
    assert_eq!(world.checkout(), before);

    world.play(retry("a ** b", "a - b"));
    let next = world.json(&["run", "--continue", text(&run["id"])]);

    assert_fields!(next, branch = run["branch"], pr_url = PR_URL);
    assert_eq!(
        outcomes(&world, &next),
        ["skipped", "skipped", "passed", "passed", "passed"]
    );
    let runs = contents(world.root.join(".pushloop/runs.jsonl"));
    assert_eq!(runs.lines().count(), 2);
}

#[test]
fn a_phase_that_reaches_its_ceiling_stops_the_run_and_borrows_nothing() {
    let world = calc::world();
    world.configure("budget.steps = 50");
    let dawdling = (0..9).map(|number| run(&format!("echo {number}")));
    world.play(calc::research(&world).into_iter().chain(dawdling));
    let before = world.checkout();

    let run = run_goal(&world, &[], 4);

    let asked = world.model.asked();
    let calls = |phase| asked.iter().filter(|it| it.phase == phase).count();
    assert_eq!(["research", "prd", "implement"].map(calls), [4, 5, 0]);
    assert_has!(
        run["reason"],
        "the prd phase reached its ceiling of 5 steps"
    );
    assert_has!(
        world.report(&run),
        "**stopped** in prd",
        "| prd | stopped | 0 | 5 of 5 |"
    );
    assert_has!(calc::results(&world).last().unwrap(), "80% of your budget");
    assert_eq!(world.checkout(), before);
}

#[test]
fn a_failing_gh_leaves_the_commit_named_and_shipping_can_be_tried_again() {
    let world = calc::world();
    world.github.set_broken(true);
    world.play(calc::whole_run(&world));
    let before = world.checkout();

    let run = run_goal(&world, &[], 3);

    let commit = world.git(&["rev-parse", text(&run["branch"])]);
    assert_fields!(run, commit = commit, pr_url = Value::Null);
    assert_has!(world.report(&run), "The PR was not opened.", commit, "502");
    assert_eq!(world.checkout(), before);

    world.github.set_broken(false);
    let calls = world.model.asked().len();
    let shipped = world.json(&["run", "--continue", text(&run["id"])]);
    let again = world.json(&["run", "--continue", text(&shipped["id"]), "--from", "ship"]);

    assert_eq!(
        [&shipped["pr_url"], &again["pr_url"]],
        [PR_URL; 2],
        "one that exists is success"
    );
    assert_eq!(world.github.pull_requests().len(), 1);
    assert_eq!(world.model.asked().len(), calls);
}

#[test]
fn a_failing_push_leaves_the_branch_with_the_owner() {
    let world = calc::world();
    fs::remove_dir_all(&world.remote).unwrap();
    world.play(calc::implement("-"));

    let run = run_goal(&world, FROM_IMPLEMENT, 3);

    assert_has!(
        run["reason"],
        "the push failed",
        world.git(&["rev-parse", text(&run["branch"])])
    );
    assert!(world.github.pull_requests().is_empty());
}

#[test]
fn without_a_remote_a_run_ends_at_the_local_branch_and_git_clean_loses_nothing() {
    let world = calc::world();
    world.git(&["remote", "remove", "origin"]);
    world.play(calc::implement("-"));

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    assert_eq!(
        world.git(&["rev-parse", text(&run["branch"])]),
        run["commit"]
    );
    let report = world.report(&run);
    assert_has!(report, "no remote");
    assert_eq!(world.cards().len(), 2);

    world.git(&["clean", "-fdxq", "--exclude=pushloop.toml"]);
    assert!(!world.root.join(".pushloop").exists());
    let _up = world.up(&["--only", "reporter"]);
    until_exists(&world.root.join(".pushloop/runs.jsonl"));
    assert_eq!(world.report(&run), report);
}

#[test]
fn any_goal_gets_a_branch_and_reaches_the_pull_request_as_text() {
    for goal in [
        "引き算を追加する",
        "Fix \"a/b\" and 'c\\d'; $(touch x) `id` @all --force",
    ] {
        let world = calc::world();
        world.play(calc::implement("-"));

        let run = world.json(&["run", goal, "--from", "implement"]);

        assert_eq!(on_remote(&world, &run), run["commit"]);
        assert_eq!(world.github.pull_requests()[0]["title"], goal);
        assert_has!(world.report(&run), format!("```\n{goal}\n```"));
    }
}

#[test]
fn a_dry_run_prints_the_plan_and_starts_nothing() {
    let world = calc::world();
    world.commit(&[("docs/PRD.md", "The owner's own.\n")]);
    world.configure("model.price = { input = 1.0, output = 2.0 }");

    let plan = output_of(&mut world.command(&["run", GOAL, "--dry-run"]));

    assert_has!(
        plan,
        "unittest",
        "scripted",
        "docs/add-sub-a-b-to-calc/PRD.md",
        "700 steps"
    );
    assert_has!(
        plan,
        "Worst-case exposure: 1,800 steps, 45,000,000 tokens, 10h 48m, $4.50."
    );
    assert!(world.model.asked().is_empty() && !world.state().join("board.db").exists());
    assert_eq!(world.git(&["branch", "--list", "pushloop/*"]), "");
}

#[test]
fn a_test_command_that_cannot_start_costs_no_model_call() {
    let world = calc::world();

    let run = run_goal(&world, &["--test-command", "no-such-runner --all"], 3);

    assert_has!(run["reason"], "no-such-runner");
    assert!(world.model.asked().is_empty());
}
