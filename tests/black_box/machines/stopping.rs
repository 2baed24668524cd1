//! The kill switch, an outage and revoking all end a machine's work in flight.

use super::*;
use crate::calc;

/// The first host, and a machine that holds card 1 and is in a command that never ends. After it,
/// it would finish. Returns the machine's builder, `up`, and a word of that command.
fn mid_card(world: &World, machine: &Machine, keys: &str) -> (Running, Running, String) {
    open_entrance(world, keys);
    let name = format!("endless-{}", proto::random_hex(4));
    let command = format!("sh -c 'sleep 900; true' {name}");
    let replies = [run(&command), write("a.txt", "a"), submit()];
    machine.model.answer(script(replies));
    let up = world.up(NO_BUILDER);
    let builder = machine.join(&invite(world, "gpu"));
    world.add_card("Write a", "test -f a.txt");
    until_true("the first call", || !machine.model.asked().is_empty());
    until_true("the command", || is_running(&name));
    (builder, up, name)
}

#[test]
fn stop_reaches_it_with_the_board_frozen_and_a_relay_may_restart_under_it() {
    let (world, machine) = (&calc::notes(), &Machine::new());
    let (_builder, up, command) = &mid_card(world, machine, "");
    let (relay, board) = (world.pid("relay"), world.pid("board"));
    signal(relay, Signal::SIGKILL);
    until_true("a new relay", || world.pid("relay") != relay);
    assert!(is_running(command));
    signal(board, Signal::SIGSTOP);

    world.pushloop(&["stop"]).expect_code(0);

    until_true("the command to end", || !is_running(command));
    signal(board, Signal::SIGCONT);
    up.until_stdout("card 1 released");
    assert_eq!(machine.model.asked().len(), 1);

    world.pushloop(&["resume"]).expect_code(0);

    let card = done(world, up, "1");
    assert_fields!(card, attempts = 1, failures = 0);
    assert_has!(machine.model.results()[0], "interrupted");
}

#[test]
fn cut_off_it_ends_its_command_and_resumes_when_it_is_heard_again() {
    let (world, machine) = (&calc::notes(), &Machine::new());
    let (_builder, up, command) = &mid_card(world, machine, "board.machine_silence = '6s'");
    let entrance = world.pid("gate");

    signal(entrance, Signal::SIGSTOP);

    until_true("the command to end", || !is_running(command));
    signal(entrance, Signal::SIGCONT);
    let card = done(world, up, "1");
    assert_fields!(card, status = "done", attempts = 1);
    assert_has!(machine.model.results()[0], "interrupted");
}

#[test]
fn revoking_cuts_the_connection_ends_the_work_and_frees_the_card() {
    let (world, machine) = (&calc::notes(), &Machine::new());
    let (builder, up, command) = &mut mid_card(world, machine, "");
    invite(world, "spare");
    let listed = world.pushloop(&["machine", "list"]).expect_code(0).stdout;
    assert_has!(listed, "holds card 1\nspare  has not joined");
    let connection = distrust::connect(world, "gpu");

    let revoked = world.json(&["machine", "revoke", "gpu"]);

    let card = world.card("1");
    assert_eq!(revoked["card"], 1);
    assert_fields!(card, status = "ready", attempts = 0, failures = 0);
    until_true("the builder to exit", || builder.has_ended());
    assert_has!(builder.stderr(), "error: the first host has revoked");
    until_true("the command to end", || !is_running(command));
    until_true("the cut", || {
        connection.connection_state() != async_nats::connection::State::Connected
    });
    machine
        .pushloop(&["machine", "join"])
        .expect_refusal(&["revoked"]);

    machine
        .model
        .answer(script([write("a.txt", "a"), submit()]));
    let _builder = machine.join(&invite(world, "gpu"));
    done(world, up, "1");
}
