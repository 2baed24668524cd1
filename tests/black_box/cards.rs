//! Cards outside a run, under `pushloop up`.

use pushloop_tests::*;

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
    world.play([write("salut.txt", "salut"), submit()]);

    let card = world.work_card("test -f salut.txt");

    assert_eq!(card["status"], "done");
    assert_eq!(contents(world.root.join("salut.txt")), "salut");
    assert_has!(world.model.asked_by("critic")[0].raw, "not in French");
}

#[test]
fn cards_land_one_commit_each_in_order_and_on_top_of_the_owners_commits() {
    let world = calc::notes();
    let first = world.add_card("Write a", "test -f a.txt");
    let flags = ["--parent", &first, "--priority", "9"];
    let second = world.add_card_with("Write b", "test -f b.txt", &flags);
    assert_eq!(second["status"], "todo");
    world.json(&["card", "comment", &first, "Keep it short."]);
    let files = ["a", "b", "c"].map(|name| [write(&format!("{name}.txt"), name), submit()]);
    world.play(files.concat());
    let _up = world.up(&[]);
    world.settled(&second["id"].to_string());

    world.commit(&[("owner.txt", "mine")]);
    let third = world.settle_new("Write c", "test -f c.txt && test -f owner.txt");

    assert_eq!(world.git(&["rev-parse", "pushloop/work"]), third["commit"]);
    let log = world.git(&["log", "--no-merges", "--format=%s", "main..pushloop/work"]);
    assert_eq!(log, "Write c\nWrite b\nWrite a");
    assert_has!(world.model.asked()[0].opening(), "owner: Keep it short.");
}

#[test]
fn a_critic_that_always_rejects_blocks_the_card_until_the_owner_unblocks_it() {
    let world = calc::notes();
    let mut complaints = (1..=3).map(|number| reject(&format!("complaint {number}")));
    world
        .model
        .answer(move |asked| match asked.role_and_round() {
            ("critic", _) => complaints.next().unwrap_or_else(accept),
            (_, 0) => write("a.txt", "a"),
            _ => submit(),
        });
    let _up = world.up(&[]);
    let id = world.add_card("Write a", "test -f a.txt");

    let card = world.settled(&id);

    assert_fields!(card, status = "blocked", findings = json!(["complaint 3"]));
    world.json(&["card", "unblock", &id]);
    assert_eq!(world.settled(&id)["status"], "done");
}

#[test]
fn work_that_conflicts_goes_back_with_its_markers_and_is_no_bounce() {
    let world = calc::notes();
    let set = |title| [write("README.md", &format!("# {title}\n")), submit()];
    world.play([set("One"), set("Two")].concat());
    let building = world.up(&["--only", "builder"]);
    let ids =
        ["One", "Two"].map(|title| world.add_card(title, &format!("grep -q {title} README.md")));
    building.until_stdout("card 2 submitted");
    world.play([vec![submit(), read("README.md")], set("One Two").into()].concat());

    let _up = world.up(&[]);

    let card = world.settled(&ids[1]);
    assert_fields!(card, status = "done", bounces = 0);
    let results = calc::results(&world);
    assert_has!(results[2], "README.md still has conflict markers");
    assert_has!(results[3], "<<<<<<<", "# One", "# Two");
    assert_eq!(world.git(&["show", "pushloop/work:README.md"]), "# One Two");
}
