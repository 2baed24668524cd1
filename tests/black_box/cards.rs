//! Cards outside a run, under `pushloop up`.

use std::fs;

use pushloop_tests::*;
use serde_json::json;

use crate::calc;

#[test]
fn init_makes_a_repository_of_an_empty_folder_and_never_overwrites() {
    let world = World::without_repository();
    assert_eq!(
        world.json(&["init"])["written"],
        json!(["pushloop.toml", "CHARTER.md", "RUBRIC.md"])
    );
    world.configure("");
    world.write("RUBRIC.md", "Reject what is not in French.");
    assert_eq!(world.json(&["init"])["written"], json!([]));
    world
        .model
        .answer(script([write("salut.txt", "salut"), submit()]));

    let card = world.work_card("test -f salut.txt");

    assert_eq!(card["status"], "done");
    assert_eq!(
        fs::read_to_string(world.root.join("salut.txt")).unwrap(),
        "salut"
    );
    assert_has!(world.model.asked_by("critic")[0].raw, "not in French");
}

#[test]
fn cards_land_one_commit_each_in_order_and_on_top_of_the_owners_commits() {
    let world = calc::notes();
    let first = world.add_card("Write a", "test -f a.txt");
    let second = world.json(&[
        "card",
        "add",
        "Write b",
        "--check",
        "test -f b.txt",
        "--parent",
        &first,
        "--priority",
        "9",
    ]);
    assert_eq!(second["status"], "todo");
    world.json(&["card", "comment", &first, "Keep it short."]);
    let files = ["a", "b", "c"].map(|name| [write(&format!("{name}.txt"), name), submit()]);
    world.model.answer(script(files.concat()));
    let _up = world.up(&[]);
    world.settled(&second["id"].to_string());

    world.commit(&[("owner.txt", "mine")]);
    let third = world.settled(&world.add_card("Write c", "test -f c.txt && test -f owner.txt"));

    assert_eq!(world.git(&["rev-parse", "pushloop/work"]), third["commit"]);
    let log = world.git(&["log", "--no-merges", "--format=%s", "main..pushloop/work"]);
    assert_eq!(log, "Write c\nWrite b\nWrite a");
    assert_has!(world.model.asked()[0].opening(), "owner: Keep it short.");
}

#[test]
fn a_critic_that_always_rejects_blocks_the_card_until_the_owner_unblocks_it() {
    let world = calc::notes();
    let mut reviews = 0;
    world
        .model
        .answer(move |asked| match (asked.role.as_str(), asked.turn()) {
            ("critic", _) => {
                reviews += 1;
                if reviews <= 3 {
                    reject(&format!("complaint {reviews}"))
                } else {
                    accept()
                }
            }
            (_, 0) => write("a.txt", "a"),
            _ => submit(),
        });
    let _up = world.up(&[]);
    let id = world.add_card("Write a", "test -f a.txt");

    let card = world.settled(&id);

    assert_eq!(
        (&card["status"], &card["findings"]),
        (&json!("blocked"), &json!(["complaint 3"]))
    );
    world.json(&["card", "unblock", &id]);
    assert_eq!(world.settled(&id)["status"], "done");
}

#[test]
fn work_that_conflicts_goes_back_with_its_markers_and_is_no_bounce() {
    let world = calc::notes();
    let set = |title| [write("README.md", &format!("# {title}\n")), submit()];
    world
        .model
        .answer(script([set("One"), set("Two")].concat()));
    let building = world.up(&["--only", "builder"]);
    let ids =
        ["One", "Two"].map(|title| world.add_card(title, &format!("grep -q {title} README.md")));
    until_true("both submissions", || {
        building.stdout().contains("card 2 submitted")
    });
    world.model.answer(script(
        [vec![submit(), read("README.md")], set("One Two").into()].concat(),
    ));

    let _up = world.up(&[]);

    let card = world.settled(&ids[1]);
    assert_eq!(
        (&card["status"], &card["bounces"]),
        (&json!("done"), &json!(0))
    );
    let results = calc::results(&world);
    assert_has!(results[2], "README.md still has conflict markers");
    assert_has!(results[3], "<<<<<<<", "# One", "# Two");
    assert_eq!(world.git(&["show", "pushloop/work:README.md"]), "# One Two");
}
