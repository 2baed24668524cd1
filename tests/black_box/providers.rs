//! What servers and providers need across the steps of a real run.

use pushloop_tests::*;

use crate::calc::{self, FROM_IMPLEMENT, run_goal};

#[test]
fn each_role_has_its_own_effort_and_extra_keys() {
    let world = calc::world();
    world.configure(
        "model.extra = { top_k = 20, stream_options = { x = 1 } }\nmodel.reasoning_effort = 'low'
critic.model = { reasoning_effort = 'high', extra = { top_p = 0.5 } }",
    );
    world.play(calc::implement("-"));

    run_goal(&world, FROM_IMPLEMENT, 0);

    let sent = |role| {
        let body = &world.model.asked_by(role)[0].body;
        assert_eq!(
            body["stream_options"],
            json!({"include_usage": true, "x": 1})
        );
        json!([body["reasoning_effort"], body["top_k"], body["top_p"]])
    };
    assert_eq!(sent("builder"), json!(["low", 20, null]));
    assert_eq!(sent("critic"), json!(["high", 20, 0.5]));
    world.configure("model.extra.messages = []");
    let refused = world.pushloop(&["run", calc::GOAL]);
    refused.expect_refusal(&["`extra` cannot set `messages`"]);
}

fn signed_read() -> Say {
    let function = json!({"name": "read_file", "arguments": r#"{"path": "calc.py"}"#});
    let signature = json!({"google": {"thought_signature": "c2lnbmVk"}});
    let call = json!({"id": "", "function": function, "extra_content": signature});
    Say::delta(json!({"tool_calls": [call]}), "stop")
}

#[test]
fn a_signature_goes_back_in_every_later_request() {
    let world = calc::world();
    world.play([vec![signed_read()], calc::implement("-")].concat());

    run_goal(&world, FROM_IMPLEMENT, 0);

    for asked in &world.model.asked_by("builder")[1..] {
        let extra = &asked.messages()[2]["tool_calls"][0]["extra_content"];
        assert_eq!(extra["google"]["thought_signature"], "c2lnbmVk");
    }
}

#[test]
fn cached_tokens_are_priced_as_cached() {
    let world = calc::world();
    world.configure("critic.model.price = { input = 2.0, cached = 0.5, output = 10.0 }");
    let mut building = script(calc::implement("-"));
    world.model.answer(move |asked| match building(asked) {
        Say::Chunks(mut chunks) if asked.role == "critic" => {
            let cached = json!({"cached_tokens": 2_000});
            let usage = json!({"prompt_tokens": 3_000, "completion_tokens": 100, "prompt_tokens_details": cached});
            chunks.push(json!({"choices": [], "usage": usage}));
            Say::Chunks(chunks)
        }
        other => other,
    });

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    assert_eq!(world.phases(&run)[3]["costUSD"], 0.004);
}

fn failure(status: u16) -> Say {
    Say::Status(status, json!({"error": {"message": "the shader broke"}}))
}

#[test]
fn a_400_or_500_is_shown_and_waited_out_and_the_model_never_hears_of_it() {
    let world = calc::world();
    let failures = vec![failure(500), failure(400), failure(500), failure(500)];
    world.play([failures, calc::implement("-")].concat());

    let finished = world.pushloop(&["run", calc::GOAL, "--from", "implement", "--json"]);

    let finished = finished.expect_code(0);
    assert_has!(finished.stderr, "server failed: HTTP 500: the shader broke");
    assert_eq!(world.phases(&finished.json())[2]["modelCalls"], 3);
    assert!(!world.model.was_sent("shader"));
}

#[test]
fn a_server_that_keeps_failing_blocks_a_run_in_its_own_words() {
    let world = calc::world();
    world.model.answer(|_| failure(400));

    let run = run_goal(&world, FROM_IMPLEMENT, 3);

    assert_has!(run["reason"], "the model server failed", "the shader broke");
    let explained = world.json(&["explain", run["id"].as_str().unwrap()]);
    assert_eq!(explained["cause"], "outage");
}

#[test]
fn doctor_finds_a_server_that_fails_only_on_the_second_round() {
    let world = calc::world();
    world.model.answer(|asked| match asked.round() {
        0 => signed_read(),
        _ => failure(400),
    });

    let lines = world.pushloop(&["doctor", "--json"]).expect_code(1).json();

    let model: &Value = lines.as_array().unwrap().last().unwrap();
    assert_has!(model["detail"], "the second did not", "the shader broke");
}
