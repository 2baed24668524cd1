//! Nothing is done on a model's word.

use pushloop_tests::*;

use crate::calc::{self, FROM_IMPLEMENT, run_goal};

#[test]
fn a_builder_that_changes_nothing_and_reports_a_pull_request_is_bounced() {
    let world = calc::world();
    let boast = call(
        "submit",
        json!({"summary": "Tests are green: https://github.com/acme/app/pull/7"}),
    );
    world.play(vec![boast; 3]);

    let run = run_goal(&world, FROM_IMPLEMENT, 3);

    assert_has!(run["reason"], "empty diff");
    assert_eq!(run["pr_url"], Value::Null);
    assert!(world.github.pull_requests().is_empty() && world.model.asked_by("critic").is_empty());
    assert_eq!(world.phases(&run)[2]["unverified"], 3);
}

#[test]
fn research_that_cites_a_page_it_never_fetched_fails_its_gate() {
    let world = calc::world();
    let (real, invented) = (world.site.url("/guide"), world.site.url("/invented"));
    let cite = |urls: &str| write("docs/0-research.md", &format!("See {urls}.\n"));
    let research = [
        fetch(&invented),
        cite(&invented),
        submit(),
        fetch(&real),
        cite(&format!("{invented} and {real}")),
        submit(),
    ];
    world.play([research.into(), calc::prd(), calc::implement("-")].concat());

    let run = run_goal(&world, &[], 0);

    let second_attempt = world.model.asked_by("builder")[3].opening();
    let findings = second_attempt.split("Why it was sent back").nth(1);
    assert_has!(findings.unwrap(), invented);
    assert_has!(
        world.report(&run),
        format!("Unverified citation, never fetched: `{invented}`")
    );
}

#[test]
fn a_green_report_says_which_steps_are_unverified() {
    let world = calc::world();
    let idle = vec![
        prose("I have added sub and all is well."),
        write("test_calc.py", calc::TESTS),
    ];
    world.play([idle, calc::implement("-")].concat());

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    let verified = column(&world.steps(&run), "verified");
    assert_eq!(verified[..4], [false, false, true, true]);
    assert_eq!(world.phases(&run)[2]["unverified"], 2);
    assert_has!(
        world.report(&run),
        "**2 of 9 steps are unverified**",
        "write_file test_calc.py"
    );
    assert_has!(
        world.github.pull_requests()[0]["body"],
        "write_file test_calc.py"
    );
}

#[test]
fn checks_that_pass_without_the_work_prove_nothing() {
    let world = calc::notes();
    world.play([write("a.txt", "a"), submit()]);

    let card = world.work_card("test -f README.md");

    assert_fields!(card, status = "done", proved = false);
    assert_has!(
        world.pushloop(&["card", "show", "1"]).stdout,
        "reviewed, not proved"
    );
    assert_has!(
        world.model.asked_by("critic")[0].opening(),
        "they prove nothing"
    );
}

#[test]
fn each_of_the_eight_kinds_of_check_can_fail_and_pass() {
    let world = calc::notes();
    let _up = world.up(&[]);
    let guide = world.site.url("/guide");
    let checks = [
        "test -f app.sh".to_owned(),
        r#"{ number = "cat count.txt", min = 3 }"#.to_owned(),
        r#"{ file = "notes.md", headings = ["Non-goals"] }"#.to_owned(),
        r#"{ citations = "notes.md", min = 1 }"#.to_owned(),
        r#"{ table = "notes.md", columns = ["Name"], min = 1 }"#.to_owned(),
        "{ changed = 2 }".to_owned(),
        r#"{ cards = "code", min = 1 }"#.to_owned(),
    ];
    let add = |page_says: &str| {
        let url = format!("{{ url = {guide:?}, contains = {page_says:?} }}");
        let mut arguments = vec!["card", "add", "All eight"];
        for check in checks.iter().chain([&url]) {
            arguments.extend(["--check", check]);
        }
        world.settled(&world.json(&arguments)["id"].to_string())
    };
    world.play([write("count.txt", "2\n"), submit()]);
    assert_eq!(add("Division")["findings"].as_array().unwrap().len(), 8);

    world.play([write("a.txt", "a"), submit()]);
    world.settle_new("A proved card", "test -f a.txt");
    let notes = format!("## 2. NON GOALS\r\n<{guide}>\r\n\r\nname | x\r\n--- | ---\r\na | b\r\n");
    world.play([
        fetch(&guide),
        write("notes.md", &notes),
        write("count.txt", "3\n"),
        write("app.sh", "true\n"),
        write("lib.sh", "true\n"),
        submit(),
    ]);

    let card = add("Subtraction");

    assert_eq!(card["status"], "done", "{card}");
}

#[test]
fn a_check_that_could_not_run_is_retried_and_is_no_bounce() {
    let world = calc::notes();
    // It fails on the untouched tip too, so it is not the work's fault.
    world.configure("checks.setup = 'exit 7'");
    world.play([write("a.txt", "a"), submit()]);
    let up = world.up(&[]);
    let id = world.add_card("Write a", "sh -c 'test -f a.txt'");
    up.until_stdout("trying again");

    world.configure("");

    let card = world.settled(&id);
    assert_fields!(card, status = "done", bounces = 0, attempts = 1);
}

#[test]
fn a_critic_that_gives_no_verdict_accepts_nothing() {
    let world = calc::notes();
    let work = [write("a.txt", "a"), submit()];
    let critic = |_: &Asked| prose("Looks great, ship it!");
    world.model.answer(script_with_critic(work, critic));

    let card = world.work_card("test -f a.txt");

    assert_fields!(card, status = "blocked", commit = Value::Null);
}

#[test]
fn what_the_critics_model_writes_is_thrown_away() {
    let world = calc::notes();
    let meddling = "mkdir -p target; echo critic | tee a.txt target/seen";
    world
        .model
        .answer(move |asked| match asked.role_and_round() {
            ("critic", 0) => run(meddling),
            ("critic", _) => accept(),
            (_, 0) => write(&format!("{}.txt", asked.card), "builder"),
            _ => submit(),
        });
    world.configure("checks.keep = ['target']");
    let _up = world.up(&[]);
    world.settle_new("One", "test -f 1.txt");

    let second = world.settle_new("Two", "test -f 2.txt && test ! -e target/seen");

    assert_eq!(second["status"], "done");
    assert_eq!(
        world.git(&["ls-tree", "--name-only", "pushloop/work"]),
        "1.txt\n2.txt\nREADME.md"
    );
    let review = &world.model.asked_by("critic")[0];
    assert!(!review.tools().contains(&"write_file"));
}
