//! Every version must open what earlier ones stored.

use std::{fs, path::PathBuf, process::Command};

use nix::sys::signal::Signal;
use proto::Role;
use pushloop_tests::*;

use super::{CHECK, honest, output_of, services, world};
use crate::calc;

fn fixture(schema: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/boards/schema-{schema}.db"))
}

#[test]
fn a_board_of_schema_1_opens_with_all_that_it_held_and_takes_new_work() {
    let world = world();
    world.json(&["secret", "list"]);
    fs::copy(fixture("1"), world.state().join("board.db")).unwrap();

    let _up = world.up(&[]);

    let cards = world.json(&["card", "list"]);
    let titled = |title: &str| {
        let card = cards
            .as_array()
            .unwrap()
            .iter()
            .find(|card| card["title"] == title);
        world.card(&card.unwrap()["id"].to_string())
    };
    assert_eq!(titled("Finished")["status"], "done");
    assert_has!(
        titled("Rejected"),
        "blocked",
        "It is not good enough.",
        "Try harder."
    );
    assert_eq!(titled("Waiting")["status"], "todo");
    let run = block_on(world.board(Role::Owner).all_runs())
        .unwrap()
        .remove(0);
    until_true("the exports", || {
        world.root.join(".pushloop/runs.jsonl").exists()
    });
    let evidence = world.root.join(".pushloop/runs").join(run.id());
    assert_has!(
        fs::read_to_string(evidence.join("REPORT.md")).unwrap(),
        calc::GOAL,
        PR_URL
    );
    assert_eq!(
        fs::read_to_string(evidence.join("artifacts/PRD.md")).unwrap(),
        calc::PRD
    );
    assert_eq!(
        world.settled(&world.add_card("New", CHECK))["status"],
        "done"
    );
}

#[test]
#[ignore = "writes a fixture; `make board-fixture` runs it"]
fn write_the_fixture_of_this_schema() {
    let world = calc::world();
    world.model.answer(script(calc::whole_run(&world)));
    calc::run_goal(&world, &[], 0);
    world.model.answer(|asked| {
        match asked.role == "critic" && asked.opening().contains("Rejected") {
            true => reject("It is not good enough."),
            false => honest(asked),
        }
    });
    let _up = world.up(&[]);
    world.settled(&world.add_card("Finished", CHECK));
    let rejected = world.add_card("Rejected", CHECK);
    world.settled(&rejected);
    world.json(&["card", "comment", &rejected, "Try harder."]);
    world.json(&[
        "card", "add", "Waiting", "--check", CHECK, "--parent", &rejected,
    ]);

    let backup = world.json(&["backup"]);

    let fixture = fixture(&backup["schema"].to_string());
    fs::create_dir_all(fixture.parent().unwrap()).unwrap();
    fs::copy(
        PathBuf::from(backup["path"].as_str().unwrap()).join("board.db"),
        fixture,
    )
    .unwrap();
}

/// A project, its remote and its state folder, as a power cut left them in the middle of a run.
fn run_in_progress() -> PathBuf {
    fixture("1").with_file_name("format-1-run-in-progress.tar.gz")
}

fn tar(world: &World, mode: &str, rest: &[&str]) {
    let mut tar = Command::new("tar");
    output_of(
        tar.current_dir(&world.folder)
            .arg(mode)
            .arg(run_in_progress())
            .args(rest),
    );
}

#[test]
fn a_run_that_a_released_build_left_half_done_goes_on_from_its_last_step() {
    let world = World::without_repository();
    tar(&world, "-xzf", &[]);
    world.git(&[
        "remote",
        "set-url",
        "origin",
        world.remote.to_str().unwrap(),
    ]);
    world.configure("");
    world
        .model
        .answer(script(calc::implement("-").split_off(1)));
    let _up = world.up(&[]);
    let run = until("the run to end", || {
        let runs = block_on(world.board(Role::Owner).all_runs()).unwrap();
        runs.into_iter().find(|run| run.reported)
    });
    assert_eq!(
        (run.phase(), run.pr_url.as_str()),
        (proto::Phase::Done, PR_URL)
    );
    let rounds = Vec::from_iter(world.model.asked_by("builder").iter().map(Asked::round));
    assert_eq!(rounds, [1, 2]);
    let shipped = |path| world.git(&["show", &format!("{}:{path}", run.commit)]);
    assert_has!(shipped("calc.py"), "return a - b");
    assert_eq!(shipped("docs/PRD.md"), calc::PRD.trim_end());
    assert_has!(world.json(&["secret", "list"]), "OLD_KEY");
}

#[test]
#[ignore = "writes a fixture; `make state-fixture` runs it"]
fn write_the_run_in_progress() {
    let world = calc::world();
    world
        .pushloop(&["secret", "set", "OLD_KEY", "not-a-real-key"])
        .expect_code(0);
    let last = vec![calc::implement("-").remove(0), Say::Nothing];
    let replies = [calc::research(&world), calc::prd(), last].concat();
    let count = replies.len();
    world.model.answer(script(replies));
    let running = world.start(&["run", calc::GOAL]);
    until_true("the last call", || {
        world.model.asked_by("builder").len() == count
    });
    let endpoint = fs::read(world.state().join("endpoint.json")).unwrap();
    let endpoint: serde_json::Value = serde_json::from_slice(&endpoint).unwrap();
    let mut pids = vec![
        running.pid(),
        endpoint["supervisor_pid"].as_u64().unwrap() as u32,
    ];
    pids.extend(services(&world).into_iter().map(|(_, pid)| pid));
    for ending in [Signal::SIGSTOP, Signal::SIGKILL] {
        pids.iter().for_each(|pid| signal(*pid, ending));
    }
    until_true("the power cut", || !pids.iter().any(|pid| is_alive(*pid)));
    let left_out = [
        "--exclude=hooks",
        "--exclude=*.log",
        "--exclude=*.sock",
        "--exclude=home",
    ];
    tar(
        &world,
        "-czf",
        &[&left_out[..], &["my project", "remote.git", "state"]].concat(),
    );
}
