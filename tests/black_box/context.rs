//! What the model is sent: little, stable, and always the card.

use pushloop_tests::*;

use crate::calc;

#[test]
fn instructions_and_schemas_are_lean_and_each_request_starts_with_the_last() {
    let world = calc::world();
    // Every optional tool that can be switched on.
    world.configure("web.searxng_url = 'http://127.0.0.1:9'");
    let detours = vec![read("calc.py"), prose("Hm."), run("false")];
    world.play([detours, calc::implement("-")].concat());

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
    let calls = messages.iter().filter_map(|it| it["tool_calls"].as_array());
    let answered = messages.iter().filter_map(|it| it.get("tool_call_id"));
    calls.flatten().map(|call| &call["id"]).eq(answered)
}

#[test]
fn in_an_8k_window_every_request_keeps_the_card_its_checks_and_its_findings() {
    let world = calc::notes();
    world.configure("model.context_tokens = 8192");
    let flood = |number| format!("yes 'line {number} of a very long output' | head -9999");
    let floods = (0..15).map(|number| run(&flood(number)));
    let second = floods.chain([write("a.txt", "a"), submit()]);
    world.play([write("b.txt", "b"), submit()].into_iter().chain(second));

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
    let error = json!({"error": {"type": "exceed_context_size_error", "message": "exceeds the available context size"}});
    world.model.answer(move |asked| {
        if asked.raw.len() > 20_000 {
            Say::Status(400, error.clone())
        } else {
            building(asked)
        }
    });

    let card = world.work_card("test -f a.txt");

    let asked = world.model.asked();
    assert!(asked.iter().any(|asked| asked.raw.len() > 20_000));
    assert_fields!(card, status = "done", attempts = 1);
}

#[test]
fn the_opening_finds_the_files_that_matter_among_ten_thousand() {
    let world = calc::notes();
    world.configure("model.context_tokens = 8192");
    for number in 0..10_000 {
        let path = format!("src/part{}/item{number}.py", number % 100);
        world.write(&path, &format!("def handle_{number}(x):\n    return x\n"));
    }
    let source = "def prorate_refund(days):\n    return days * 3\n";
    let test = "from src.part7.billing import prorate_refund\n";
    world.commit(&[
        ("src/part7/billing.py", source),
        ("tests/test_billing.py", test),
        (".gitignore", "generated/\n"),
    ]);
    let stale = "def prorate_refund(): 'stale copy'\n";
    world.write("generated/refund.py", stale);
    world.git(&["add", "--force", "generated"]);
    world.commit(&[]);
    let search = call("search_files", json!({"pattern": "def prorate_"}));
    world.play([search]);
    let _up = world.up(&["--only", "builder"]);

    world.settle_new("Round up when we prorate a refund", "false");

    let opening = world.model.asked()[0].opening();
    assert_has!(opening, "return days * 3", "tests/test_billing.py");
    assert!(!opening.contains("stale copy") && opening.len() < 8_000);
    assert_eq!(
        calc::results(&world)[0].trim(),
        "src/part7/billing.py:1: def prorate_refund(days):"
    );
}
