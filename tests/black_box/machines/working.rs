//! Cards and runs, done by a builder that has no clone.

use std::fs;

use serde_json::json;

use super::*;
use crate::calc;

const SECRET: &str = "made-up-first-host-token";

const CHARTER: &str = "## Goal\nA shop for kites.\n## Launch gate\n- Open: `test -f open.txt`
## Grants\n- preview: `echo $PREVIEW_TOKEN` with PREVIEW_TOKEN, for the builder\n";

fn bundle_sizes(builder: &Running, verb: &str) -> Vec<usize> {
    let (log, marker) = (builder.stderr(), format!("{verb} a bundle of "));
    let rests = log.split(&marker).skip(1);
    rests
        .map(|rest| rest.split(' ').next().unwrap().parse().unwrap())
        .collect()
}

#[test]
fn cards_land_through_a_bounce_and_only_the_first_bundle_is_large() {
    // Larger than one chunk of a blob, even when packed.
    let world = World::new(&[("noise.txt", &proto::random_hex(600_000)), ("old/x", "x")]);
    open_gate(&world, "");
    let up = world.up(NO_BUILDER);
    let machine = Machine::new();
    machine.model.answer(script([
        write("wrong.txt", "a"),
        submit(),
        run("mv wrong.txt a.txt; rm -r old; ln -s a.txt old; echo true > 'é b.sh'; chmod +x *.sh"),
        submit(),
        run("cp a.txt b.txt"),
        submit(),
    ]));
    let builder = machine.join(&invite(&world, "gpu"));

    let first = done(
        &world,
        &up,
        &world.add_card("Write a", "test -L old && './é b.sh'"),
    );
    let second = done(&world, &up, &world.add_card("Write b", "test -f b.txt"));

    assert_eq!(
        (&first["status"], &first["bounces"]),
        (&"done".into(), &1.into())
    );
    assert_eq!(
        (&second["status"], landed(&world, "b.txt")),
        (&"done".into(), "a".into())
    );
    assert_has!(second, "builder@gpu");
    assert!(world.model.asked_by("builder").is_empty());
    let (received, delivered) = (
        bundle_sizes(&builder, "received"),
        bundle_sizes(&builder, "delivering"),
    );
    assert_eq!((received.len(), delivered.len()), (3, 3));
    assert!(received[0] > proto::BLOB_CHUNK_BYTES, "{received:?}");
    let mut later = received[1..].iter().chain(&delivered);
    assert!(
        later.all(|bytes| *bytes < 2_000),
        "{received:?} {delivered:?}"
    );
}

#[test]
fn a_shallow_clone_travels_too() {
    let world = calc::notes();
    world.commit(&[("README.md", "# More notes\n")]);
    world.write(
        ".git/shallow",
        &format!("{}\n", world.git(&["rev-parse", "HEAD"])),
    );
    open_gate(&world, "");
    let up = world.up(NO_BUILDER);
    let machine = Machine::new();
    machine
        .model
        .answer(script([run("git log --format=%s > a.txt"), submit()]));
    let _builder = machine.join(&invite(&world, "gpu"));

    done(&world, &up, &world.add_card("Write a", "test -s a.txt"));

    assert_eq!(landed(&world, "a.txt"), "The owner's work");
}

#[test]
fn the_charter_and_the_mode_travel_and_secrets_and_grants_do_not() {
    let world = calc::notes();
    open_gate(&world, "run.mode = 'review-risky'");
    world.json(&["secret", "set", "PREVIEW_TOKEN", SECRET]);
    world.write(
        "CHARTER.md",
        &CHARTER.replace("kites", &format!("kites, {SECRET}")),
    );
    let up = world.up(NO_BUILDER);
    let machine = Machine::new();
    machine.model.answer(script([
        run("printf 'made-up-first-%s' host-token | tee a.txt"),
        submit(),
        write("a.txt", "clean"),
        submit(),
    ]));
    let _builder = machine.join(&invite(&world, "gpu"));

    let id = world.add_card("Write a", "test -f a.txt");
    until_true("the question", || up.stdout().contains("Question "));
    world.json(&["approve"]);
    done(&world, &up, &id);

    let first = &machine.model.asked()[0];
    assert_has!(first.opening(), "A shop for kites, ****");
    assert!(first.tools().contains(&"request_spend") && !first.tools().contains(&"use_grant"));
    assert_has!(machine.results()[1], "a.txt holds the secret PREVIEW_TOKEN");
    assert_eq!(landed(&world, "a.txt"), "clean");
    let board = world.board(proto::Role::Owner);
    let attempt = block_on(board.card(id.parse().unwrap())).unwrap().attempts[0].id;
    let transcript = block_on(board.transcript(attempt)).unwrap();
    let step = transcript.iter().find_map(proto::Entry::step).unwrap();
    let evidence = block_on(board.blob(&step.evidence[0].blob)).unwrap();
    assert_has!(step.output, "****");
    assert_has!(
        String::from_utf8(evidence).unwrap(),
        "[secret PREVIEW_TOKEN]"
    );
    assert!(!format!("{transcript:?}").contains(SECRET));
}

#[test]
fn a_card_that_needs_a_credential_is_left_to_the_first_host() {
    let world = calc::notes();
    open_gate(&world, "");
    world.model.answer(calc::write_own_file);
    let up = world.up(NO_BUILDER);
    let machine = Machine::new();
    let lacking = call(
        "give_up",
        json!({"reason": "No key.", "credential": "STRIPE_KEY"}),
    );
    machine.model.answer(script([lacking]));
    let _builder = machine.join(&invite(&world, "gpu"));

    let id = world.add_card("Charge a card", "test -f 1.txt");
    until_event(&up, "left to the first host");
    assert_eq!(world.card(&id)["tags"], json!(["first-host"]));
    let _with_builder = world.up(&["--only", "builder"]);

    let card = done(&world, &up, &id);
    assert_eq!(
        (&card["status"], &card["attempts"]),
        (&"done".into(), &1.into())
    );
    assert_eq!(machine.model.asked().len(), 1);
}

#[test]
fn a_run_is_built_there_and_shipped_from_the_first_host() {
    let world = calc::world();
    open_gate(&world, "");
    let up = world.up(NO_BUILDER);
    let machine = Machine::new();
    machine.model.answer(script(calc::whole_run(&world)));
    let _builder = machine.join(&invite(&world, "gpu"));
    // Keeps the first host's builder from its slot, until only shipping is left.
    let slot = fs::File::create(world.state().join("locks/builder-1")).unwrap();
    slot.lock().unwrap();

    let running = world.start(&["run", calc::GOAL, "--json"]);
    until_event(&up, " ship\n");
    // A later card shows that the machine has looked for work since, and passed the ship card over.
    machine.model.answer(calc::write_own_file);
    let later = world.add_card("Later", "true");
    until_event(&up, &format!("card {later} submitted"));
    drop(slot);

    assert_eq!(running.wait().expect_code(0).json()["pr_url"], PR_URL);
    assert!(world.model.asked_by("builder").is_empty());
}
