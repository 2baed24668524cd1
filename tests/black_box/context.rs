//! What the model is sent: little, stable, and always the card.

use pushloop_tests::*;
use serde_json::Value;

use crate::calc;

#[test]
fn instructions_and_schemas_are_lean_and_each_request_starts_with_the_last() {
    let world = calc::world();
    // Every optional tool that can be switched on.
    world.configure("web.searxng_url = 'http://127.0.0.1:9'");
    world.model.answer(script(
        [
            vec![read("calc.py"), prose("Hm."), run("false")],
            calc::implement("-"),
        ]
        .concat(),
    ));

    calc::run_goal(&world, calc::FROM_IMPLEMENT, 0);

    let asked = world.model.asked_by("builder");
    let fixed = asked[0].messages()[0].to_string().len() + asked[0].body["tools"].to_string().len();
    assert!(fixed <= 6_000, "{fixed} bytes");
    assert_eq!(asked.len(), 6);
    for pair in asked.windows(2) {
        assert_eq!(pair[1].body["tools"], pair[0].body["tools"]);
        assert!(pair[1].messages().starts_with(pair[0].messages()));
    }
}

fn calls_are_paired(messages: &[Value]) -> bool {
    let called = messages
        .iter()
        .filter_map(|message| message["tool_calls"].as_array())
        .flatten();
    let answered = messages
        .iter()
        .filter_map(|message| message.get("tool_call_id"));
    called.map(|call| &call["id"]).eq(answered)
}

#[test]
fn in_an_8k_window_every_request_keeps_the_card_its_checks_and_its_findings() {
    let world = calc::notes();
    world.configure("model.context_tokens = 8192");
    let floods = (0..15).map(|number| {
        run(&format!(
            "yes 'line {number} of a very long output' | head -9999"
        ))
    });
    let second = floods.chain([write("a.txt", "a"), submit()]);
    world.model.answer(script(
        [write("b.txt", "b"), submit()].into_iter().chain(second),
    ));

    assert_eq!(world.work_card("test -f a.txt")["status"], "done");

    let asked = &world.model.asked_by("builder")[2..];
    for request in asked {
        assert_has!(
            request.opening(),
            "Do the work",
            "`test -f a.txt` exits 0",
            "1. The check"
        );
        assert!(calls_are_paired(request.messages()));
        assert!(request.raw.len() < 3 * 8192, "{} bytes", request.raw.len());
    }
    assert!(asked.last().unwrap().raw.contains("for room"));
}

#[test]
fn a_server_with_a_smaller_window_than_it_said_gets_a_shorter_prompt() {
    let world = calc::notes();
    let floods = (0..4).map(|number| run(&format!("yes 'line {number}' | head -9999")));
    let mut building = script(floods.chain([write("a.txt", "a"), submit()]));
    let error = serde_json::json!({"error": {"type": "exceed_context_size_error", "message": "exceeds the available context size"}});
    world.model.answer(move |asked| {
        if asked.raw.len() > 20_000 {
            Say::Status(400, error.clone())
        } else {
            building(asked)
        }
    });

    let card = world.work_card("test -f a.txt");

    assert!(
        world
            .model
            .asked()
            .iter()
            .any(|asked| asked.raw.len() > 20_000)
    );
    assert_eq!(
        (&card["status"], &card["attempts"]),
        (&"done".into(), &1.into())
    );
}

#[test]
fn the_opening_finds_the_files_that_matter_among_ten_thousand() {
    let world = calc::notes();
    world.configure("model.context_tokens = 8192");
    for number in 0..10_000 {
        world.write(
            &format!("src/part{}/item{number}.py", number % 100),
            &format!("def handle_{number}(x):\n    return x\n"),
        );
    }
    world.commit(&[
        (
            "src/part7/billing.py",
            "def prorate_refund(days):\n    return days * 3\n",
        ),
        (
            "tests/test_billing.py",
            "from src.part7.billing import prorate_refund\n",
        ),
        (".gitignore", "generated/\n"),
    ]);
    world.write(
        "generated/refund.py",
        "def prorate_refund(): 'stale copy'\n",
    );
    world.git(&["add", "--force", "generated"]);
    world.commit(&[]);
    let search = call(
        "search_files",
        serde_json::json!({"pattern": "def prorate_"}),
    );
    world.model.answer(script([search]));
    let _up = world.up(&["--only", "builder"]);

    world.settled(&world.add_card("Round up when we prorate a refund", "false"));

    let opening = world.model.asked()[0].opening();
    assert_has!(opening, "return days * 3", "tests/test_billing.py");
    assert!(!opening.contains("stale copy") && opening.len() < 8_000);
    assert_eq!(
        calc::results(&world)[0].trim(),
        "src/part7/billing.py:1: def prorate_refund(days):"
    );
}
