//! A model that is slow, down, forgetful or clumsy.

use pushloop_tests::*;

use crate::calc::{self, FROM_IMPLEMENT, run_goal, write_own_file};

#[test]
fn a_slow_model_keeps_its_card() {
    let world = calc::notes();
    world.configure("board.stale_after = '2s'\nbuilder.slots = 2");
    let slowly = after(10_000, write("a.txt", "a"));
    world.play([slowly, submit()]);

    let card = world.work_card("test -f a.txt");

    assert_fields!(card, status = "done", attempts = 1, failures = 0);
}

#[test]
fn without_usage_tokens_are_estimated_and_the_call_that_would_cross_the_line_is_not_sent() {
    let world = calc::world();
    world.configure("budget.tokens = 30_000\nmodel.max_output_tokens = 500");
    world
        .model
        .answer(|asked| run(&format!("echo {}", asked.round())));

    let run = run_goal(&world, FROM_IMPLEMENT, 4);

    let phase = &world.phases(&run)[2];
    assert_eq!(phase["modelCalls"], world.model.asked().len());
    let tokens = phase["tokens"].as_u64().unwrap();
    assert!((5_000..=10_500).contains(&tokens), "{phase}");
    assert!(phase.get("costUSD").is_none());
    assert_has!(
        world.report(&run),
        "ceiling of 10500 tokens",
        "Tokens are estimated"
    );
}

#[test]
fn a_call_is_cut_off_at_the_time_ceiling() {
    let world = calc::world();
    world.configure("budget.time = '3s'");
    world.model.answer(|_| Say::Nothing);

    assert_has!(
        run_goal(&world, FROM_IMPLEMENT, 4)["reason"],
        "time ceiling"
    );
    assert_eq!(world.model.asked().len(), 1);
}

#[test]
fn no_command_starts_after_the_time_ceiling() {
    let world = calc::world();
    world.configure("budget.time = '6s'");
    world.model.answer(|_| {
        let calls = ["sleep 6", "touch late"].iter().zip(0..);
        let calls = calls.map(|(command, index)| {
            let arguments = json!({"command": command}).to_string();
            let function = json!({"name": "run", "arguments": arguments});
            json!({"index": index, "id": format!("call-{index}"), "function": function})
        });
        Say::delta(json!({"tool_calls": Vec::from_iter(calls)}), "tool_calls")
    });

    let run = run_goal(&world, FROM_IMPLEMENT, 4);

    let steps = world.evidence(&run, "steps.jsonl");
    assert_has!(steps, "sleep 6");
    assert_lacks!(steps, "touch late");
}

#[test]
fn a_reply_that_always_breaks_off_runs_into_the_step_ceiling() {
    let world = calc::notes();
    world.configure("budget.card.steps = 3");
    let begun = json!({"choices": [{"index": 0, "delta": {"content": "Hm"}}]});
    world.model.answer(move |_| Say::BreaksOff(begun.clone()));
    let _up = world.up(&[]);

    let card = world.settle_new("Write", "test -f 1.txt");

    assert_has!(card["reason"], "ceiling of 3 steps");
}

#[test]
fn an_outage_costs_no_attempt_and_work_resumes_unaided() {
    let world = calc::notes();
    world.model.answer(|_| http_error(503, "Loading model"));
    let up = world.up(&[]);
    let ids = calc::add_file_cards(&world, 5);
    until_true("several tries", || world.model.asked().len() >= 4);

    world.model.answer(write_own_file);

    for id in ids {
        let card = world.settled(&id);
        assert_fields!(card, status = "done", attempts = 1, failures = 0);
    }
    assert_eq!(up.stdout().matches("Loading model").count(), 1);
}

#[test]
fn a_long_outage_blocks_a_run_and_spends_none_of_its_budget() {
    let world = calc::world();
    world.configure("run.outage_limit = '1s'");
    world.model.answer(|_| http_error(429, "slow down"));

    let run = run_goal(&world, FROM_IMPLEMENT, 3);

    assert_has!(run["reason"], "unavailable", "slow down");
    assert_eq!(world.phases(&run)[2]["modelCalls"], 0);
}

#[test]
fn an_unknown_model_is_one_clear_error_and_a_mended_config_resumes_the_work() {
    let world = calc::notes();
    world.configure("model.name = 'typo'");
    world
        .model
        .answer(|asked| match asked.body["model"].as_str() {
            Some("typo") => {
                Say::Status(404, json!({"error": {"message": "model 'typo' not found"}}))
            }
            _ => write_own_file(asked),
        });
    let up = world.up(&[]);
    let ids = calc::add_file_cards(&world, 3);
    up.until_stdout("typo");
    assert_eq!(world.card(&ids[0])["attempts"], 0);

    world.configure("");

    assert_eq!(world.settled(&ids[2])["status"], "done");
    let log = up.stdout();
    let errors = Vec::from_iter(log.lines().filter(|line| line.contains("typo")));
    assert_eq!(errors.len(), 1, "{errors:?}");
    assert_has!(errors[0], "model.name");
}

#[test]
fn calls_written_as_text_run_once_and_thoughts_and_examples_do_not() {
    let world = calc::notes();
    let as_json = |word: &str| json!({"name": "run", "arguments": {"command": format!("echo {word} >> log.txt")}});
    let as_xml =
        "<function=run>\n<parameter=command>\necho xml >> log.txt\n</parameter>\n</function>";
    world.play([
        prose(&as_json("bare").to_string()),
        prose(&format!(
            "<think>Or <tool_call>{}</tool_call>?</think><tool_call>{}</tool_call>",
            as_json("thought"),
            as_json("tagged")
        )),
        prose(&format!(
            "A call looks like `<tool_call>{}</tool_call>`, for example.",
            as_json("quoted")
        )),
        prose(as_xml),
        submit(),
    ]);

    world.work_card("test -f log.txt");

    assert_eq!(
        world.git(&["show", "pushloop/work:log.txt"]),
        "bare\ntagged\nxml"
    );
}

#[test]
fn a_write_that_is_cut_off_leaves_no_file_and_no_broken_history_and_ends() {
    let world = calc::notes();
    let function =
        json!({"name": "write_file", "arguments": r#"{"path": "big.txt", "content": "half a sen"#});
    let cut = Say::delta(
        json!({"tool_calls": [{"index": 0, "id": "c", "function": function}]}),
        "length",
    );
    world.model.answer(move |_| cut.clone());

    let card = world.work_card("test -f big.txt");

    assert_has!(card["reason"], "2 attempts failed", "cut off");
    assert!(!world.state().join("slots/builder-1/tree/big.txt").exists());
    assert_eq!(world.model.asked().len(), 12);
    assert!(!world.model.was_sent("half a sen"));
    assert_has!(calc::results(&world)[0], "smaller pieces");
}

#[test]
fn a_reply_to_a_silently_truncated_prompt_is_discarded_and_costs_no_attempt() {
    let world = calc::notes();
    world
        .model
        .answer(|_| write("a.txt", "a").with_usage(32, 10));
    let up = world.up(&[]);
    let body = "Mind every one of these words. ".repeat(600);
    world.add_card_with("Long", "test -f a.txt", &["--body", &body]);

    up.until_stdout("context size");

    let card = world.card("1");
    assert_fields!(card, status = "ready", attempts = 0, failures = 0);
    assert!(!world.state().join("slots/builder-1/tree/a.txt").exists());
}

#[test]
fn a_repeated_call_prompts_a_replan_and_then_ends_the_attempt() {
    let world = calc::world();
    world.model.answer(|_| read("calc.py"));

    let run = run_goal(&world, FROM_IMPLEMENT, 3);

    assert_has!(calc::results(&world)[2], "same call 3 times", "Replan");
    assert_has!(run["reason"], "kept repeating one call: read_file calc.py");
    let steps = world.steps(&run);
    assert_eq!(steps.len(), 12);
    assert_eq!(steps[2]["signals"], json!(["repeated_call"]));
}

#[test]
fn the_ladder_climbs_after_failures_and_never_goes_back() {
    let world = calc::notes();
    world.configure("model.name = 'small'\nbuilder.model.climb.failures = 2\nbuilder.model.ladder = [{ name = 'large' }]");
    let first = [read("no"), read("nor"), write("b.txt", "b"), submit()];
    world.play(first.into_iter().chain([write("a.txt", "a"), submit()]));

    assert_eq!(world.work_card("test -f a.txt")["bounces"], 1);

    let asked = world.model.asked();
    let used = Vec::from_iter(asked.iter().map(|it| it.body["model"].as_str().unwrap()));
    assert_eq!(used.join(" "), "small small large large large large small");
}

#[test]
fn a_hosted_critic_gets_its_key_and_is_charged_at_its_price() {
    let (world, hosted) = (calc::world(), FakeModel::start());
    let critic = format!(
        "url = {:?}, api_key_secret = 'HOSTED_KEY', price = {{ input = 2.0, output = 10.0 }}",
        hosted.url()
    );
    world.configure(&format!("critic.model = {{ {critic} }}"));
    world.refuses(&["run", calc::GOAL], &["pushloop secret set HOSTED_KEY"]);
    world.json(&["secret", "set", "HOSTED_KEY", "made-up-hosted-key"]);
    world.play(calc::implement("-"));
    hosted.answer(|_| accept().with_usage(2_000, 100));

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    assert_eq!(hosted.asked()[0].authorization, "Bearer made-up-hosted-key");
    let local = world.model.asked();
    assert!(local.iter().all(|asked| asked.authorization.is_empty()));
    let phases = world.phases(&run);
    assert_eq!(phases[2].get("costUSD"), None);
    assert_eq!(phases[3]["costUSD"], 0.005);

    world.configure(&format!("critic.model = {{ {critic} }}\nbudget.usd = 0.5"));
    world.play(calc::implement("-"));
    assert_has!(
        run_goal(&world, FROM_IMPLEMENT, 4)["reason"],
        "test phase reached its usd ceiling"
    );
    let calls = hosted.asked().len();
    assert_eq!(calls, 1, "the worst case is booked before the call");
}
