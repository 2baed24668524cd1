//! Services start with the first command, end with the last, and come back when they die.

use std::{fs, process::Command};

use pushloop_tests::*;

use crate::calc::{self, GOAL};

fn count_cards(world: &World, folder: &str) -> usize {
    items(&world.json(&["-C", folder, "card", "list"])).len()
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
        let pid = service["pid"].as_u64().unwrap() as u32;
        assert!(!is_alive(pid), "{service}");
    }
}

#[test]
fn a_run_outlives_the_command_that_started_the_board_and_leaves_the_backlog_alone() {
    let world = calc::world();
    let watch = world.start(&["watch", "--after", "0"]);
    let backlog = world.add_card("Not for a run", "true");
    watch.until_stdout("card 1 ready");
    world.play(calc::implement("-"));
    let run = world.start(&["run", GOAL, "--from", "implement"]);
    watch.until_stdout("started");

    drop(watch);

    assert_has!(run.wait().expect_code(0).stdout, "is done", PR_URL);
    assert_eq!(world.card(&backlog)["status"], "ready");
}

#[test]
fn a_killed_builder_resumes_its_transcript_and_repeats_no_call() {
    let world = calc::notes();
    let slow = "echo once >> log.txt; sleep 1000";
    world.play([run(slow), submit()]);
    let _up = world.up(&[]);
    let id = world.add_card("Log", "test \"$(cat log.txt)\" = once");
    until_exists(&world.state().join("slots/builder-1/tree/log.txt"));

    signal(world.pid("builder"), Signal::SIGKILL);

    let card = world.settled(&id);
    assert_fields!(card, status = "done", attempts = 1);
    assert_has!(calc::results(&world)[0], "interrupted");
}

#[test]
fn the_services_die_with_their_supervisor_and_a_holding_command_brings_them_back() {
    let world = calc::notes();
    let up = world.up(&[]);
    let board = world.pid("board");
    let endpoint: Value =
        serde_json::from_slice(&fs::read(world.state().join("endpoint.json")).unwrap()).unwrap();

    let supervisor = endpoint["supervisor_pid"].as_u64().unwrap() as u32;
    signal(supervisor, Signal::SIGKILL);

    until_true("the old board to end", || !is_alive(board));
    world.play([write("a.txt", "a"), submit()]);
    world.add_card("Write a", "test -f a.txt");
    up.until_stdout("card 1 done");
}

#[test]
fn a_moved_project_keeps_its_board_and_a_copy_or_clone_gets_its_own() {
    let world = calc::notes();
    world.add_card("Mine", "true");
    world.git(&["clone", "--quiet", ".", "../clone"]);
    let config = contents(world.root.join("pushloop.toml"));
    world.write("../clone/pushloop.toml", &config);
    let copy = world.folder.join("copy");
    output_of(Command::new("cp").arg("-R").args([&world.root, &copy]));
    assert_eq!(count_cards(&world, "../clone"), 0);
    assert_eq!(count_cards(&world, "../copy"), 0);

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

    world.refuses(&["restore"], &["cannot read", "holds/damaged"]);
}

#[test]
fn a_list_of_services_that_cannot_be_read_is_not_taken_for_an_empty_one() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    fs::write(world.state().join("endpoint.json"), "{").unwrap();

    let refused = world.pushloop(&["service", "restart", "board"]);
    refused.expect_refusal(&["cannot read", "endpoint.json"]);
}

#[test]
fn backups_that_cannot_be_listed_are_not_taken_for_none() {
    let world = calc::notes();
    world.json(&["status"]);
    fs::write(world.state().join("backups"), "").unwrap();

    world.refuses(&["restore"], &["cannot read", "backups"]);
}

#[test]
fn a_damaged_note_of_the_last_backup_does_not_put_off_the_next() {
    let world = calc::notes();
    world.json(&["status"]);
    let state = world.state();
    fs::write(state.join("upkeep-at"), "?").unwrap();

    let _up = world.up(&["--only", "board"]);

    until_true("a new note", || contents(state.join("upkeep-at")) != "?");
    assert!(state.join("backups").exists(), "no backup was made");
}
