//! The kill switch, an outage and revoking all end a machine's work in flight.

use nix::sys::signal::Signal;

use super::*;
use crate::calc;

/// A machine that holds card 1 and is in a command that never ends. After it, it would finish.
struct MidCard {
    builder: Running,
    up: Running,
    is_running: Box<dyn Fn() -> bool>,
    machine: Machine,
    world: World,
}

impl MidCard {
    fn new(keys: &str) -> MidCard {
        let (world, machine) = (calc::notes(), Machine::new());
        open_gate(&world, keys);
        let name = format!("endless-{}", proto::random_hex(4));
        let command = format!("sh -c 'sleep 900; true' {name}");
        machine
            .model
            .answer(script([run(&command), write("a.txt", "a"), submit()]));
        let up = world.up(NO_BUILDER);
        let builder = machine.join(&invite(&world, "gpu"));
        world.add_card("Write a", "test -f a.txt");
        let is_running = Box::new(move || !processes_naming(&name).is_empty());
        until_true("the first call", || !machine.model.asked().is_empty());
        until_true("the command", &is_running);
        MidCard {
            builder,
            up,
            is_running,
            machine,
            world,
        }
    }
}

#[test]
fn stop_reaches_it_with_the_board_frozen_and_a_relay_may_restart_under_it() {
    let MidCard {
        world,
        up,
        machine,
        is_running,
        ..
    } = &MidCard::new("");
    let (relay, board) = (world.pid("relay"), world.pid("board"));
    signal(relay, Signal::SIGKILL);
    until_true("a new relay", || world.pid("relay") != relay);
    assert!(is_running());
    signal(board, Signal::SIGSTOP);

    world.pushloop(&["stop"]).expect_code(0);

    until_true("the command to end", || !is_running());
    signal(board, Signal::SIGCONT);
    until_event(up, "card 1 released");
    assert_eq!(machine.model.asked().len(), 1);

    world.pushloop(&["resume"]).expect_code(0);

    let card = done(world, up, "1");
    assert_eq!(
        (&card["attempts"], &card["failures"]),
        (&1.into(), &0.into())
    );
    assert_has!(machine.results()[0], "interrupted");
}

#[test]
fn cut_off_it_ends_its_command_and_resumes_when_it_is_heard_again() {
    let MidCard {
        world,
        up,
        machine,
        is_running,
        ..
    } = &MidCard::new("board.machine_silence = '6s'");
    let gate = world.pid("gate");

    signal(gate, Signal::SIGSTOP);

    until_true("the command to end", || !is_running());
    signal(gate, Signal::SIGCONT);
    let card = done(world, up, "1");
    assert_eq!(
        (&card["status"], &card["attempts"]),
        (&"done".into(), &1.into())
    );
    assert_has!(machine.results()[0], "interrupted");
}

#[test]
fn revoking_cuts_the_connection_ends_the_work_and_frees_the_card() {
    let MidCard {
        world,
        up,
        machine,
        is_running,
        builder,
    } = &mut MidCard::new("");
    invite(world, "spare");
    let listed = world.pushloop(&["machine", "list"]).expect_code(0).stdout;
    assert_has!(listed, "holds card 1\nspare  has not joined");
    let connection = distrust::connect(world, "gpu");

    let revoked = world.json(&["machine", "revoke", "gpu"]);

    let card = world.card("1");
    assert_eq!(
        (&revoked["card"], &card["status"]),
        (&1.into(), &"ready".into())
    );
    assert_eq!(
        (&card["attempts"], &card["failures"]),
        (&0.into(), &0.into())
    );
    until_true("the builder to exit", || builder.has_ended());
    assert_has!(builder.stderr(), "error: the first host has revoked");
    until_true("the command to end", || !is_running());
    until_true("the cut", || {
        connection.connection_state() != async_nats::connection::State::Connected
    });
    machine
        .start(&["machine", "join"])
        .wait()
        .expect_refusal(&["revoked"]);

    machine
        .model
        .answer(script([write("a.txt", "a"), submit()]));
    let _builder = machine.join(&invite(world, "gpu"));
    done(world, up, "1");
}
