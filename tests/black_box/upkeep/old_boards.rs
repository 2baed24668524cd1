//! Every version must open the boards that earlier ones wrote.

use std::{fs, path::PathBuf};

use proto::Role;
use pushloop_tests::*;

use super::{CHECK, honest, world};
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
