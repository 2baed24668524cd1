//! `gc` takes only what nothing needs.

use std::{fs, os::unix::fs::symlink};

use pushloop_tests::*;

use super::{CHECK, RUN, honest, names_in, one_step, world};

#[test]
fn gc_keeps_what_a_report_a_paused_card_and_a_continued_run_need() {
    let world = world();
    world.configure("backup.history = \"0s\"");
    world.model.answer(|asked| match asked.role.as_str() {
        "critic" => Say::Nothing,
        _ => honest(asked),
    });
    let run = world.start(&RUN);
    until_true("the review", || !world.model.asked_by("critic").is_empty());
    signal(run.pid(), Signal::SIGINT);
    let run = run.wait().expect_code(4).json();
    let steps = world.steps(&run);
    world.model.answer(honest);
    let up = world.up(&[]);
    world.settle_new("Old", CHECK);
    world.model.answer(one_step);
    let paused = world.add_card("Paused", CHECK);
    up.until_stdout(&format!("card {paused} step"));
    let collected = world.json(&["gc"]);
    assert_eq!(collected["worktrees"], 0, "live slots keep theirs");
    drop(up);
    let (work, owners) = (world.state().join("slots"), world.folder.join("owners"));
    put_file(&owners.join("file"), "mine");
    let locked = work.join("critic-1/tree/locked");
    fs::create_dir(&locked).unwrap();
    symlink(&owners, locked.join("link")).unwrap();
    set_mode(&locked, 0o500);

    assert_eq!(world.json(&["gc"])["worktrees"], 2);

    assert_eq!(names_in(&work), ["builder-1"]);
    assert_eq!(names_in(&owners), ["file"]);
    let pins = world.store_git(&["for-each-ref", "refs/pinned"]);
    assert_eq!(pins.lines().count(), 1, "only the run's submission: {pins}");
    fs::remove_dir_all(world.root.join(".pushloop")).unwrap();
    world.model.answer(honest);
    let up = world.up(&[]);
    let card = world.settled(&paused);
    assert_fields!(card, status = "done", attempts = 1);
    until_exists(&world.root.join(".pushloop/runs.jsonl"));
    assert_eq!(world.steps(&run), steps);
    drop(up);
    world.json(&["run", "--continue", run["id"].as_str().unwrap()]);
}

#[test]
fn a_slots_temp_folder_is_emptied_for_each_new_attempt() {
    let world = world();
    let mut replies = vec![run("touch $TMPDIR/litter a.txt"), submit()];
    replies.extend([run("ls $TMPDIR > b.txt"), submit()]);
    world.play(replies);
    let _up = world.up(&[]);
    world.settle_new("Litter", "test -f a.txt");

    world.settle_new("Look", "test -f b.txt");

    assert_eq!(world.git(&["show", "pushloop/work:b.txt"]), "");
}
