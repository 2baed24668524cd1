//! The project's branch: several builders, reverts, and pushing.

use pushloop_tests::*;

use crate::calc;

#[test]
fn several_builders_and_critics_land_each_card_once() {
    let world = calc::notes();
    world.configure("builder.slots = 3\ncritic.slots = 2");
    world.model.answer(calc::write_own_file);
    let building = world.up(&["--only", "board"]);
    let ids = calc::add_file_cards(&world, 6);
    let _up = world.up(&[]);

    let cards: Vec<_> = ids.iter().map(|id| world.settled(id)).collect();

    let landed = world.git(&["log", "--format=%H", "main..pushloop/work"]);
    assert_eq!(landed.lines().count(), 6);
    for card in cards {
        assert_has!(landed, card["commit"].as_str().unwrap());
    }
    assert_has!(building.stdout(), "claimed: builder-2");
}

#[test]
fn a_revert_undoes_one_card_unless_later_work_is_in_its_way() {
    let world = calc::notes();
    let steps = [("a.txt", "a"), ("b.txt", "b"), ("b.txt", "b again")]
        .map(|(path, text)| [write(path, text), submit()]);
    world.play(steps.concat());
    let up = world.up(&[]);
    for check in ["test -f a.txt", "test -f b.txt", "grep -q again b.txt"] {
        world.settle_new("Write", check);
    }
    drop(up);

    let card = world.json(&["card", "revert", "1"]);

    let tip = world.git(&["rev-parse", "pushloop/work"]);
    assert_fields!(card, status = "archived", reverted_by = tip);
    assert_eq!(
        world.git(&["ls-tree", "--name-only", "pushloop/work"]),
        "README.md\nb.txt"
    );
    world.refuses(&["card", "revert", "1"], &["reverted already"]);
    world.refuses(&["card", "revert", "2"], &["later work changed b.txt"]);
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
    world.settle_new("One", "test -f 1.txt");
    assert_eq!(world.git(&["ls-remote", "origin"]), before);

    world.configure("project.push = true");
    let card = world.settle_new("Two", "test -f 2.txt");

    let commit = card["commit"].as_str().unwrap();
    let pushed = format!("{before}\n{commit}\trefs/heads/pushloop/work");
    until_true("the push", || world.git(&["ls-remote", "origin"]) == pushed);
}

#[test]
fn the_owners_edits_in_the_way_hold_up_their_copy_and_not_done() {
    let world = calc::notes();
    world.git(&["switch", "--quiet", "--create", "pushloop/work"]);
    world.write("1.txt", "the owner's, not committed");
    world.model.answer(calc::write_own_file);
    let _up = world.up(&[]);

    assert_eq!(world.settle_new("One", "test -f 1.txt")["status"], "done");

    assert_eq!(
        contents(world.root.join("1.txt")),
        "the owner's, not committed"
    );
    std::fs::remove_file(world.root.join("1.txt")).unwrap();
    world.settle_new("Two", "test -f 2.txt");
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
        world.settle_new("Write", &format!("test -f {id}.txt"));
    }
    world.add_card_with("Other", "test -f 5.txt", &["--kind", "content"]);
    world.settled("5");

    let asked = world.model.asked_by("builder");
    let is_told = |card| {
        let first = asked.iter().find(|asked| asked.card == card).unwrap();
        first.opening().contains("has no source")
    };
    assert_eq!(["3", "4", "5"].map(is_told), [false, true, false]);
}

#[test]
fn what_setup_rewrites_is_not_the_builders_work() {
    let world = calc::notes();
    world.configure("checks.setup = 'echo installed >> README.md'");
    world.play([run("touch a.txt"), submit()]);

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
    let add = |wait| world.add_card_with("Count signups", "true", &["--wait", wait]);

    assert_eq!([&add("3d")["status"], &add("1s")["status"]], ["todo"; 2]);

    world.until_status("2", "ready");
    assert_eq!(world.card("1")["status"], "todo");
}
