//! Services start with the first command, end with the last, and come back when they die.

use std::{fs, process::Command};

use nix::sys::signal::Signal;
use pushloop_tests::*;
use serde_json::Value;

use crate::calc::{self, GOAL};

fn count_cards(world: &World, folder: &str) -> usize {
    world
        .json(&["-C", folder, "card", "list"])
        .as_array()
        .unwrap()
        .len()
}

#[test]
fn a_command_leaves_nothing_running_and_several_at_once_share_one_board() {
    let world = calc::notes();
    let adds: Vec<Running> = (0..6)
        .map(|_| world.start(&["card", "add", "x", "--check", "true"]))
        .collect();
    for add in adds {
        add.wait().expect_code(0);
    }

    let status = world.json(&["status"]);

    assert_eq!(status["metrics"]["cards"]["ready"], 6);
    for service in status["services"].as_array().unwrap() {
        assert!(
            !is_alive(service["pid"].as_u64().unwrap() as u32),
            "{service}"
        );
    }
}

#[test]
fn a_run_outlives_the_command_that_started_the_board_and_leaves_the_backlog_alone() {
    let world = calc::world();
    let watch = world.start(&["watch", "--after", "0"]);
    let backlog = world.add_card("Not for a run", "true");
    until_true("the watcher", || watch.stdout().contains("card 1 ready"));
    world.model.answer(script(calc::implement("-")));
    let run = world.start(&["run", GOAL, "--from", "implement"]);
    until_true("the run", || watch.stdout().contains("started"));

    drop(watch);

    assert_has!(run.wait().expect_code(0).stdout, "is done", PR_URL);
    assert_eq!(world.card(&backlog)["status"], "ready");
}

#[test]
fn a_killed_builder_resumes_its_transcript_and_repeats_no_call() {
    let world = calc::notes();
    let slow = "echo once >> log.txt; sleep 1000";
    world.model.answer(script([run(slow), submit()]));
    let _up = world.up(&[]);
    let id = world.add_card("Log", "test \"$(cat log.txt)\" = once");
    until_true("the command", || {
        world.state().join("slots/builder-1/tree/log.txt").exists()
    });

    signal(world.pid("builder"), Signal::SIGKILL);

    let card = world.settled(&id);
    assert_eq!(
        (&card["status"], &card["attempts"]),
        (&"done".into(), &1.into())
    );
    assert_has!(calc::results(&world)[0], "interrupted");
}

#[test]
fn the_services_die_with_their_supervisor_and_a_holding_command_brings_them_back() {
    let world = calc::notes();
    let up = world.up(&[]);
    let board = world.pid("board");
    let endpoint: Value =
        serde_json::from_slice(&fs::read(world.state().join("endpoint.json")).unwrap()).unwrap();

    signal(
        endpoint["supervisor_pid"].as_u64().unwrap() as u32,
        Signal::SIGKILL,
    );

    until_true("the old board to end", || !is_alive(board));
    world.model.answer(script([write("a.txt", "a"), submit()]));
    world.add_card("Write a", "test -f a.txt");
    until_true("`up` to report the card", || {
        up.stdout().contains("card 1 done")
    });
}

#[test]
fn a_moved_project_keeps_its_board_and_a_copy_or_clone_gets_its_own() {
    let world = calc::notes();
    world.add_card("Mine", "true");
    world.git(&["clone", "--quiet", ".", "../clone"]);
    fs::copy(
        world.root.join("pushloop.toml"),
        world.folder.join("clone/pushloop.toml"),
    )
    .unwrap();
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(&world.root)
            .arg(world.folder.join("copy"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        [
            count_cards(&world, "../clone"),
            count_cards(&world, "../copy")
        ],
        [0, 0]
    );

    fs::rename(&world.root, world.folder.join("moved")).unwrap();
    fs::create_dir(&world.root).unwrap();

    assert_eq!(count_cards(&world, "../moved"), 1);
}

#[test]
fn a_demand_that_cannot_be_read_is_not_taken_for_no_run() {
    let world = calc::notes();
    world.json(&["backup"]);
    let path = world.state().join("holds/damaged");
    fs::write(&path, "{").unwrap();
    let demand = fs::File::open(path).unwrap();
    demand.lock().unwrap();

    let restore = world.pushloop(&["restore"]);

    restore.expect_refusal(&["cannot read", "holds/damaged"]);
}

#[test]
fn a_list_of_services_that_cannot_be_read_is_not_taken_for_an_empty_one() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    fs::write(world.state().join("endpoint.json"), "{").unwrap();

    let restart = world.pushloop(&["service", "restart", "board"]);

    restart.expect_refusal(&["cannot read", "endpoint.json"]);
}

#[test]
fn backups_that_cannot_be_listed_are_not_taken_for_none() {
    let world = calc::notes();
    world.json(&["status"]);
    fs::write(world.state().join("backups"), "").unwrap();

    let restore = world.pushloop(&["restore"]);

    restore.expect_refusal(&["cannot read", "backups"]);
}

#[test]
fn a_damaged_note_of_the_last_backup_does_not_put_off_the_next() {
    let world = calc::notes();
    world.json(&["status"]);
    let state = world.state();
    fs::write(state.join("upkeep-at"), "?").unwrap();

    let _up = world.up(&["--only", "board"]);

    until_true("a new note", || {
        fs::read_to_string(state.join("upkeep-at")).unwrap() != "?"
    });
    assert!(state.join("backups").exists(), "no backup was made");
}
