//! `gc` takes only what nothing needs.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use pushloop_tests::*;
use serde_json::json;

use super::{CHECK, RUN, honest, names_in, world};

#[test]
fn gc_keeps_what_a_report_a_paused_card_and_a_continued_run_need() {
    let world = world();
    world.configure("backup.history = \"0s\"");
    world.model.answer(|asked| {
        if asked.role == "critic" {
            Say::Nothing
        } else {
            honest(asked)
        }
    });
    let run = world.start(&RUN);
    until_true("the review", || !world.model.asked_by("critic").is_empty());
    signal(run.pid(), nix::sys::signal::Signal::SIGINT);
    let run = run.wait().expect_code(4).json();
    let steps = world.steps(&run);
    world.model.answer(honest);
    let up = world.up(&[]);
    world.settled(&world.add_card("Old", CHECK));
    world.model.answer(|asked| {
        if asked.turn() == 0 {
            honest(asked)
        } else {
            Say::Nothing
        }
    });
    let paused = world.add_card("Paused", CHECK);
    until_true("its step", || {
        up.stdout().contains(&format!("card {paused} step"))
    });
    assert_eq!(
        world.json(&["gc"])["worktrees"],
        0,
        "live slots keep theirs"
    );
    drop(up);
    let (work, owners) = (world.state().join("slots"), world.folder.join("owners"));
    fs::create_dir(&owners).unwrap();
    fs::write(owners.join("file"), "mine").unwrap();
    let locked = work.join("critic-1/tree/locked");
    fs::create_dir(&locked).unwrap();
    symlink(&owners, locked.join("link")).unwrap();
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o500)).unwrap();

    assert_eq!(world.json(&["gc"])["worktrees"], 2);

    assert_eq!(
        (names_in(&work), names_in(&owners)),
        (vec!["builder-1".into()], vec!["file".into()])
    );
    let pins = [
        "--git-dir",
        &world.state().join("repo.git").display().to_string(),
        "for-each-ref",
        "refs/pinned",
    ]
    .map(String::from);
    let pins = world.git(&pins.each_ref().map(String::as_str));
    assert_eq!(pins.lines().count(), 1, "only the run's submission: {pins}");
    fs::remove_dir_all(world.root.join(".pushloop")).unwrap();
    world.model.answer(honest);
    let up = world.up(&[]);
    let card = world.settled(&paused);
    assert_eq!(
        (&card["status"], &card["attempts"]),
        (&json!("done"), &json!(1))
    );
    until_true("the exports", || {
        world.root.join(".pushloop/runs.jsonl").exists()
    });
    assert_eq!(world.steps(&run), steps);
    drop(up);
    world.json(&["run", "--continue", run["id"].as_str().unwrap()]);
}

#[test]
fn a_slots_temp_folder_is_emptied_for_each_new_attempt() {
    let world = world();
    let mut replies = vec![run("touch $TMPDIR/litter a.txt"), submit()];
    replies.extend([run("ls $TMPDIR > b.txt"), submit()]);
    world.model.answer(script(replies));
    let _up = world.up(&[]);
    world.settled(&world.add_card("Litter", "test -f a.txt"));

    world.settled(&world.add_card("Look", "test -f b.txt"));

    assert_eq!(world.git(&["show", "pushloop/work:b.txt"]), "");
}
