//! What goes missing, breaks or is stopped at a bad moment loosens nothing and loses nothing.

use std::{
    env, fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use pushloop_tests::*;

use crate::calc::{self, GOAL};

#[test]
fn a_config_or_rubric_that_is_missing_or_blank_stays_in_force() {
    let world = calc::notes();
    world.configure("sandbox.env_passthrough = ['MARK']");
    world.json(&["secret", "set", "MARK", "a-made-up-mark"]);
    world.write("RUBRIC.md", "Count the commas.\n");
    world
        .model
        .answer(|asked| match (asked.role.as_str(), asked.round()) {
            ("builder", 0) => run(&format!("touch {}.txt; printenv MARK", asked.card)),
            _ => calc::write_own_file(asked),
        });
    let _up = world.up(&[]);
    let blank = |name: &str| world.write(name, "");
    let remove = |name: &str| fs::remove_file(world.root.join(name)).unwrap();
    let accidents: [&dyn Fn(&str); 3] = [&|_| {}, &blank, &remove];
    for (id, accident) in (1..).zip(accidents) {
        ["pushloop.toml", "RUBRIC.md"]
            .into_iter()
            .for_each(accident);
        let id = world.add_card("Write", &format!("test -f {id}.txt"));
        let saved = fs::read_to_string(world.state().join("last-good.toml"));
        assert_has!(saved.unwrap(), "env_passthrough");
        assert_eq!(world.settled(&id)["status"], "done");
        assert_has!(calc::results(&world).pop().unwrap(), "exit 0");
        assert_has!(world.model.asked().pop().unwrap().raw, "Count the commas.");
    }
    assert_has!(
        world.pushloop(&["card", "list"]).stderr,
        "pushloop.toml is missing"
    );
}

#[test]
fn a_kill_switch_that_cannot_be_looked_at_counts_as_on() {
    let world = calc::world();
    symlink(".pushloop", world.root.join(".pushloop")).unwrap();
    let refused = world.pushloop(&["run", GOAL]).expect_code(1);
    assert_has!(refused.stderr, "the kill switch is on");
}

#[test]
fn a_missing_charter_leaves_the_last_measurement() {
    let world = calc::chartered();
    world.model.answer(script([write("a.txt", "a"), submit()]));
    let up = world.up(&[]);
    until_true("a measurement", || up.stdout().contains("measured"));
    let measurement = || {
        block_on(world.board(proto::Role::Owner).get_charter_state())
            .unwrap()
            .measurement
    };
    let before = measurement();
    fs::remove_file(world.root.join("CHARTER.md")).unwrap();
    world.add_card("Write", "test -f a.txt");
    until_true("the next one", || {
        up.stdout().matches("measured").count() > 1
    });
    assert_eq!(measurement(), before);
}

/// Runs the goal until its commit is on the branch, and holds back the copy to the owner.
fn run_into_a_landing(world: &World) -> Running {
    let (wrapper, folder) = (world.folder.join("git"), world.folder.display());
    let waits_at_a_fetch = format!(
        r#"#!/bin/sh
        case "$*" in *" fetch "*)
            mv {folder}/armed {folder}/waiting 2>/dev/null && while kill -0 $PPID; do sleep 0.1; done
        esac
        PATH="${{PATH#*:}}" exec git "$@""#
    );
    fs::write(&wrapper, waits_at_a_fetch).unwrap();
    fs::set_permissions(wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let (mut work, armed) = (script(calc::implement("-")), world.folder.join("armed"));
    world.model.answer(move |asked| {
        if asked.role == "critic" {
            fs::write(&armed, "").unwrap();
        }
        work(asked)
    });
    let mut command = world.command(&["run", GOAL, "--json", "--from", "implement"]);
    let path = format!("{folder}:{}", env::var("PATH").unwrap());
    let running = Running::start(command.env("PATH", path));
    until_true("the landing", || world.folder.join("waiting").exists());
    running
}

#[test]
fn a_stop_during_a_landing_leaves_the_card_done_even_if_the_critic_dies() {
    for critic_dies in [false, true] {
        let world = calc::world();
        let running = run_into_a_landing(&world);
        let critic = world.pid("critic");
        signal(critic, Signal::SIGSTOP);
        world.pushloop(&["stop"]).expect_code(0);
        signal(
            critic,
            if critic_dies {
                Signal::SIGKILL
            } else {
                Signal::SIGCONT
            },
        );
        let run = running.wait().expect_code(4).json();

        let store = format!("--git-dir={}/repo.git", world.state().display());
        let tip = json!(world.git(&[&store, "rev-parse", run["branch"].as_str().unwrap()]));
        let card = &world.json(&["card", "list"])[0];
        assert_eq!(
            [&card["status"], &card["commit"], &run["commit"]],
            [&json!("done"), &tip, &tip]
        );
        assert_eq!(world.github.pull_requests().len(), 0);
    }
}

#[test]
fn a_stopped_run_says_so_when_its_landing_does_not_finish() {
    let world = calc::world();
    let running = run_into_a_landing(&world);
    signal(world.pid("critic"), Signal::SIGSTOP);
    signal(running.pid(), Signal::SIGINT);
    assert_has!(running.wait().expect_code(1).stderr, "is not landed yet");
    let _up = world.up(&[]);
    assert_eq!(world.settled("2")["status"], "done");
}

#[test]
fn stop_is_seen_during_a_search_that_takes_minutes() {
    let mut random = fastrand::Rng::with_seed(1);
    let line = String::from_iter((0..900_000).map(|_| random.char('a'..='b')));
    let world = World::new(&[("README.md", "# Notes\n")]);
    let copy = "for n in $(seq 40); do cp line.txt line$n.txt; done";
    world.commit(&[("line.txt", &line)]);
    let search = call("search_files", json!({"pattern": "a[ab]{900}[^ab]"}));
    world.model.answer(script([run(copy), search]));
    let _up = world.up(&[]);
    let id = world.add_card("Search", "false");
    until_true("the search", || {
        let transcript = block_on(world.board(proto::Role::Owner).transcript(1)).unwrap();
        transcript.iter().filter_map(proto::Entry::reply).count() == 2
    });
    world.pushloop(&["stop"]).expect_code(0);
    until_true("the card to be handed back", || {
        world.card(&id)["status"] == "ready"
    });
}

#[test]
fn a_card_on_which_the_model_stays_silent_steps_aside() {
    let world = calc::notes();
    world.configure("model.timeout = '2s'");
    world.model.answer(|asked| match asked.card.as_str() {
        "1" => Say::Nothing,
        _ => calc::write_own_file(asked),
    });
    let _up = world.up(&[]);
    world.add_card("Too much", "test -f 1.txt");
    let other = world.add_card("Another", "test -f 2.txt");
    assert_eq!(world.settled(&other)["status"], "done");
    let card = block_on(world.board(proto::Role::Owner).card(1))
        .unwrap()
        .card
        .unwrap();
    assert!(card.stalls > 0 && card.failures == 0, "{card:?}");
}

#[test]
fn a_review_that_waits_for_the_next_day_goes_on_when_the_budget_is_raised() {
    let world = calc::notes();
    world.configure("budget.day.steps = 2");
    world.model.answer(calc::write_own_file);
    let up = world.up(&[]);
    let id = world.add_card("Write", "test -f 1.txt");
    until_true("the ceiling", || up.stdout().contains("the day reached"));
    assert_eq!(world.card(&id)["status"], "review");
    world.configure("budget.day.steps = 100");
    assert_eq!(world.settled(&id)["status"], "done");
}
