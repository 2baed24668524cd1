//! The kill switch, Ctrl-C and archiving all end work in flight.

use pushloop_tests::*;

use crate::calc::{self, GOAL};

/// Starts a card whose command writes for ever. Returns a way to ask whether it still does.
fn start_writer(world: &World) -> (String, impl Fn() -> bool + use<>) {
    let name = format!("writer-{}", proto::random_hex(4));
    let command = format!("sh -c 'while echo x >> log.txt; do sleep 0.1; done' {name}");
    world.play([run(&command), write("a.txt", "a"), submit()]);
    let id = world.add_card("Write for ever", "test -f a.txt");
    until_exists(&world.state().join("slots/builder-1/tree/log.txt"));
    let is_writing = move || is_running(&name);
    assert!(is_writing());
    (id, is_writing)
}

#[test]
fn archiving_a_card_ends_its_command() {
    let world = calc::notes();
    let _up = world.up(&[]);
    let (id, is_writing) = start_writer(&world);

    world.json(&["card", "archive", &id]);

    until_true("the command to end", || !is_writing());
    assert_eq!(world.model.asked().len(), 1);
}

#[test]
fn stop_works_with_the_board_frozen_and_costs_the_card_nothing() {
    let world = calc::notes();
    let _up = world.up(&[]);
    let (id, is_writing) = start_writer(&world);
    let board = world.pid("board");
    signal(board, Signal::SIGSTOP);

    world.pushloop(&["stop"]).expect_code(0);

    until_true("the command to end", || !is_writing());
    signal(board, Signal::SIGCONT);
    world.until_status(&id, "ready");
    assert_eq!(world.model.asked().len(), 1);

    world.pushloop(&["resume"]).expect_code(0);

    let card = world.settled(&id);
    assert_fields!(card, attempts = 1, failures = 0);
    assert_has!(calc::results(&world)[0], "interrupted");
}

#[test]
fn stop_ends_a_model_call_and_the_run_with_a_report() {
    let world = calc::world();
    world.model.answer(|_| Say::Nothing);
    let running = world.start(&["run", GOAL, "--json"]);
    until_true("the call", || world.model.in_flight() == 1);

    world.pushloop(&["stop"]).expect_code(0);

    let run = running.wait().expect_code(4).json();
    assert_has!(world.report(&run), "**stopped** in research", "kill switch");
    until_true("the call to end", || world.model.in_flight() == 0);
    world.refuses(&["run", GOAL], &["kill switch", "pushloop resume"]);
}

#[test]
fn ctrl_c_in_a_review_stops_the_run_and_the_next_one_needs_no_new_build() {
    let world = calc::world();
    let work = calc::implement("-");
    world
        .model
        .answer(script_with_critic(work, |_| Say::Nothing));
    let running = calc::start_goal(&world, calc::FROM_IMPLEMENT);
    until_true("the review", || !world.model.asked_by("critic").is_empty());

    signal(running.pid(), Signal::SIGINT);

    let run = running.wait().expect_code(4).json();
    assert_has!(world.report(&run), "**stopped** in test", "interrupted");
    world.play([]);
    let next = world.json(&["run", "--continue", run["id"].as_str().unwrap()]);
    assert_eq!(next["pr_url"], PR_URL);
    assert_eq!(world.model.asked_by("builder").len(), 3);
}
