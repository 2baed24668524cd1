//! One local server holds one prompt, so attempts take turns at it.

use pushloop_tests::*;

use crate::calc;

const TWO_BUILDERS: &str = "builder.slots = 2\nbudget.card.steps = 5000";

/// Reads on and on, never twice the same in a row.
fn read_again(asked: &Asked) -> Say {
    let arguments = json!({"path": "README.md", "end_line": 1 + asked.round()});
    after(100, call("read_file", arguments))
}

#[test]
fn an_attempt_keeps_the_server_from_its_first_call_to_its_last() {
    let world = calc::notes();
    world.configure(TWO_BUILDERS);
    world.model.answer(|asked| match asked.round() {
        ..8 => read_again(asked),
        _ => give_up("Enough."),
    });
    let cards = ["One", "Two"].map(|title| world.add_card(title, "false"));
    let _up = world.up(&[]);

    cards.iter().for_each(|card| drop(world.settled(card)));

    let mut order: Vec<String> = world.model.asked().into_iter().map(|it| it.card).collect();
    order.dedup();
    assert_eq!(order.len(), 2, "{order:?}");
    let reuse = world.json(&["status"])["metrics"]["prefix_reuse"].as_f64();
    assert!(
        reuse.is_some_and(|reuse| (0.85..1.0).contains(&reuse)),
        "{reuse:?}"
    );
}

#[test]
fn a_long_command_gives_the_server_to_others() {
    let world = calc::notes();
    world.configure(TWO_BUILDERS);
    world.model.answer(|asked| match asked.card.as_str() {
        "1" => run("sleep 500"),
        _ => calc::write_own_file(asked),
    });
    let _up = world.up(&[]);
    let slow = world.add_card("Slow", "false");
    until_true("the command", || !world.model.asked().is_empty());

    let quick = world.settle_new("Quick", "test -f 2.txt");

    assert_eq!(quick["status"], "done");
    assert_eq!(world.card(&slow)["status"], "running");
}

#[test]
fn a_review_and_the_owners_words_do_not_wait_for_the_end_of_a_long_attempt() {
    let world = calc::notes();
    world.configure(&format!("{TWO_BUILDERS}\nboard.review_wait = '1s'"));
    world
        .model
        .answer(|asked| match (asked.role.as_str(), asked.card.as_str()) {
            ("driver", _) => finish_tick("Understood."),
            ("builder", "2") => read_again(asked),
            _ => calc::write_own_file(asked),
        });
    let quick = world.add_card("Quick", "test -f 1.txt");
    let builders = world.up(&["--only", "builder"]);
    world.until_status(&quick, "review");
    let endless = world.add_card("Endless", "false");
    until_true("its first call", || {
        world.model.asked().iter().any(|it| it.card == endless)
    });
    world.write("CHARTER.md", "# Goal\n\nKeep notes.\n");
    let told = world.json(&["tell", "Hurry."])["id"].to_string();

    let others = world.up(&[]);

    assert_eq!(world.settled(&quick)["status"], "done");
    world.until_status(&told, "archived");
    assert_eq!(world.card(&endless)["status"], "running");
    drop((builders, others));
}
