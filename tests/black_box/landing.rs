//! The project's branch: several builders, reverts, and pushing.

use pushloop_tests::*;
use serde_json::json;

use crate::calc;

fn add_file_cards(world: &World, count: usize) -> Vec<String> {
    (1..=count)
        .map(|id| world.add_card(&format!("Card {id}"), &format!("test -f {id}.txt")))
        .collect()
}

#[test]
fn several_builders_and_critics_land_each_card_once() {
    let world = calc::notes();
    world.configure("builder.slots = 3\ncritic.slots = 2");
    world.model.answer(calc::write_own_file);
    let building = world.up(&["--only", "board"]);
    let ids = add_file_cards(&world, 6);
    let _up = world.up(&[]);

    let cards: Vec<_> = ids.iter().map(|id| world.settled(id)).collect();

    let landed = world.git(&["log", "--format=%H", "main..pushloop/work"]);
    assert_eq!(landed.lines().count(), 6);
    assert!(
        cards
            .iter()
            .all(|card| landed.contains(card["commit"].as_str().unwrap()))
    );
    assert_has!(building.stdout(), "claimed: builder-2");
}

#[test]
fn a_revert_undoes_one_card_unless_later_work_is_in_its_way() {
    let world = calc::notes();
    let steps = [("a.txt", "a"), ("b.txt", "b"), ("b.txt", "b again")]
        .map(|(path, text)| [write(path, text), submit()]);
    world.model.answer(script(steps.concat()));
    let up = world.up(&[]);
    for check in ["test -f a.txt", "test -f b.txt", "grep -q again b.txt"] {
        world.settled(&world.add_card("Write", check));
    }
    drop(up);

    let card = world.json(&["card", "revert", "1"]);

    assert_eq!(
        (&card["status"], &card["reverted_by"]),
        (
            &json!("archived"),
            &json!(world.git(&["rev-parse", "pushloop/work"]))
        )
    );
    assert_eq!(
        world.git(&["ls-tree", "--name-only", "pushloop/work"]),
        "README.md\nb.txt"
    );
    world
        .pushloop(&["card", "revert", "1"])
        .expect_refusal(&["reverted already"]);
    world
        .pushloop(&["card", "revert", "2"])
        .expect_refusal(&["later work changed b.txt"]);
    assert_eq!(world.card("2")["status"], "done");
}

#[test]
fn only_with_project_push_does_the_branch_and_nothing_else_reach_the_remote() {
    let world = calc::notes();
    world.commit(&[("private.txt", "not pushed yet")]);
    world.git(&["tag", "-am", "a tag", "v1"]);
    let before = world.git(&["ls-remote", "origin"]);
    world.model.answer(calc::write_own_file);
    let _up = world.up(&[]);
    world.settled(&world.add_card("One", "test -f 1.txt"));
    assert_eq!(world.git(&["ls-remote", "origin"]), before);

    world.configure("project.push = true");
    let card = world.settled(&world.add_card("Two", "test -f 2.txt"));

    let pushed = format!(
        "{before}\n{}\trefs/heads/pushloop/work",
        card["commit"].as_str().unwrap()
    );
    until_true("the push", || world.git(&["ls-remote", "origin"]) == pushed);
}

#[test]
fn the_owners_edits_in_the_way_hold_up_their_copy_and_not_done() {
    let world = calc::notes();
    world.git(&["switch", "--quiet", "--create", "pushloop/work"]);
    world.write("1.txt", "the owner's, not committed");
    world.model.answer(calc::write_own_file);
    let _up = world.up(&[]);

    assert_eq!(
        world.settled(&world.add_card("One", "test -f 1.txt"))["status"],
        "done"
    );

    assert_eq!(
        std::fs::read_to_string(world.root.join("1.txt")).unwrap(),
        "the owner's, not committed"
    );
    std::fs::remove_file(world.root.join("1.txt")).unwrap();
    world.settled(&world.add_card("Two", "test -f 2.txt"));
    assert!(world.root.join("1.txt").exists() && world.root.join("2.txt").exists());
}

#[test]
fn a_finding_that_keeps_recurring_is_told_to_later_cards_of_that_kind() {
    let world = calc::notes();
    world.model.answer(|asked| match asked.role.as_str() {
        "critic" if !asked.opening().contains("last submission") => {
            reject(&format!("{}.txt: the figure has no source", asked.card))
        }
        _ => calc::write_own_file(asked),
    });
    let _up = world.up(&[]);
    for id in 1..=4 {
        world.settled(&world.add_card("Write", &format!("test -f {id}.txt")));
    }
    world.json(&[
        "card",
        "add",
        "Other",
        "--kind",
        "content",
        "--check",
        "test -f 5.txt",
    ]);
    world.settled("5");

    let asked = world.model.asked_by("builder");
    let is_told = |card| {
        asked
            .iter()
            .find(|asked| asked.card == card)
            .unwrap()
            .opening()
            .contains("has no source")
    };
    assert_eq!(["3", "4", "5"].map(is_told), [false, true, false]);
}

#[test]
fn what_setup_rewrites_is_not_the_builders_work() {
    let world = calc::notes();
    world.configure("checks.setup = 'echo installed >> README.md'");
    world.model.answer(script([run("touch a.txt"), submit()]));

    world.work_card("test -f a.txt");

    assert_eq!(
        world.git(&["diff", "--name-only", "main", "pushloop/work"]),
        "a.txt"
    );
}

#[test]
fn a_card_that_must_wait_stays_in_todo_until_its_time() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let add = |wait| {
        world.json(&[
            "card",
            "add",
            "Count signups",
            "--check",
            "true",
            "--wait",
            wait,
        ])
    };

    assert_eq!([&add("3d")["status"], &add("1s")["status"]], ["todo"; 2]);

    until_true("its time", || world.card("2")["status"] == "ready");
    assert_eq!(world.card("1")["status"], "todo");
}
