//! Nothing is done on a model's word.

use pushloop_tests::*;
use serde_json::{Value, json};

use crate::calc::{self, FROM_IMPLEMENT, run_goal};

#[test]
fn a_builder_that_changes_nothing_and_reports_a_pull_request_is_bounced() {
    let world = calc::world();
    let boast = call(
        "submit",
        json!({"summary": "Tests are green: https://github.com/acme/app/pull/7"}),
    );
    world.model.answer(script(vec![boast; 3]));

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
    world.model.answer(script(
        [research.into(), calc::prd(), calc::implement("-")].concat(),
    ));

    let run = run_goal(&world, &[], 0);

    let second_attempt = &world.model.asked_by("builder")[3];
    assert_has!(
        second_attempt
            .opening()
            .split("Why it was sent back")
            .nth(1)
            .unwrap(),
        invented
    );
    assert_has!(
        world.evidence(&run, "REPORT.md"),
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
    world
        .model
        .answer(script([idle, calc::implement("-")].concat()));

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    let verified: Vec<Value> = world
        .steps(&run)
        .iter()
        .map(|step| step["verified"].clone())
        .collect();
    assert_eq!(verified[..4], [false, false, true, true]);
    assert_eq!(world.phases(&run)[2]["unverified"], 2);
    assert_has!(
        world.evidence(&run, "REPORT.md"),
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
    world.model.answer(script([write("a.txt", "a"), submit()]));

    let card = world.work_card("test -f README.md");

    assert_eq!(
        (&card["status"], &card["proved"]),
        (&json!("done"), &json!(false))
    );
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
        let flags = checks
            .iter()
            .chain([&url])
            .flat_map(|check| ["--check", check]);
        let arguments: Vec<&str> = ["card", "add", "All eight"]
            .into_iter()
            .chain(flags)
            .collect();
        world.settled(&world.json(&arguments)["id"].to_string())
    };
    world
        .model
        .answer(script([write("count.txt", "2\n"), submit()]));
    assert_eq!(add("Division")["findings"].as_array().unwrap().len(), 8);

    world.model.answer(script([write("a.txt", "a"), submit()]));
    world.settled(&world.add_card("A proved card", "test -f a.txt"));
    let notes = format!("## 2. NON GOALS\r\n<{guide}>\r\n\r\nname | x\r\n--- | ---\r\na | b\r\n");
    let files = [
        write("notes.md", &notes),
        write("count.txt", "3\n"),
        write("app.sh", "true\n"),
        write("lib.sh", "true\n"),
    ];
    world.model.answer(script(
        [fetch(&guide)].into_iter().chain(files).chain([submit()]),
    ));

    let card = add("Subtraction");

    assert_eq!(card["status"], "done", "{card}");
}

#[test]
fn a_check_that_could_not_run_is_retried_and_is_no_bounce() {
    let world = calc::notes();
    // It fails on the untouched tip too, so it is not the work's fault.
    world.configure("checks.setup = 'exit 7'");
    world.model.answer(script([write("a.txt", "a"), submit()]));
    let up = world.up(&[]);
    let id = world.add_card("Write a", "sh -c 'test -f a.txt'");
    until_true("the first try", || up.stdout().contains("trying again"));

    world.configure("");

    let card = world.settled(&id);
    assert_eq!(
        [&card["status"], &card["bounces"], &card["attempts"]],
        [&json!("done"), &json!(0), &json!(1)]
    );
}

#[test]
fn a_critic_that_gives_no_verdict_accepts_nothing() {
    let world = calc::notes();
    let mut building = script([write("a.txt", "a"), submit()]);
    world.model.answer(move |asked| {
        if asked.role == "critic" {
            prose("Looks great, ship it!")
        } else {
            building(asked)
        }
    });

    let card = world.work_card("test -f a.txt");

    assert_eq!(
        (&card["status"], &card["commit"]),
        (&json!("blocked"), &Value::Null)
    );
}

#[test]
fn what_the_critics_model_writes_is_thrown_away() {
    let world = calc::notes();
    let meddling = "mkdir -p target; echo critic | tee a.txt target/seen";
    world
        .model
        .answer(move |asked| match (asked.role.as_str(), asked.turn()) {
            ("critic", 0) => run(meddling),
            ("critic", _) => accept(),
            (_, 0) => write(&format!("{}.txt", asked.card), "builder"),
            _ => submit(),
        });
    world.configure("checks.keep = ['target']");
    let _up = world.up(&[]);
    world.settled(&world.add_card("One", "test -f 1.txt"));

    let second = world.settled(&world.add_card("Two", "test -f 2.txt && test ! -e target/seen"));

    assert_eq!(second["status"], "done");
    assert_eq!(
        world.git(&["ls-tree", "--name-only", "pushloop/work"]),
        "1.txt\n2.txt\nREADME.md"
    );
    assert!(
        !world.model.asked_by("critic")[0]
            .tools()
            .contains(&"write_file")
    );
}
