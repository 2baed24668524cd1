//! What a command cannot reach, and what never leaves.

use std::{fs, path::Path};

use pushloop_tests::*;
use serde_json::json;

use crate::calc::{self, FROM_IMPLEMENT, run_goal};

/// Runs these steps on a card, and returns what the model was shown for each.
fn try_steps(world: &World, steps: Vec<Say>) -> Vec<String> {
    world.model.answer(script(steps));
    assert_eq!(world.work_card("false")["status"], "blocked");
    calc::results(world)
}

#[test]
fn a_command_reaches_neither_the_database_nor_the_bus_nor_the_cli() {
    let world = calc::notes();
    let _up = world.up(&[]);
    let (state, pushloop) = (world.state(), program("pushloop"));
    // Even given the program itself.
    world.configure(&format!("sandbox.read = [{pushloop:?}]"));
    let port = fs::read_to_string(state.join("bus/port")).unwrap();
    let home = state.parent().unwrap();
    let join = r#"printf 'CONNECT {"user":"critic"}\r\nPING\r\n' >&3; head -2 <&3"#;
    world.model.answer(script([
        run(&format!(
            "cat {:?} {:?} {:?}",
            state.join("board.db"),
            state.join("board.sock"),
            state.join("bus/critic.password")
        )),
        run(&format!(
            "bash -c {:?}",
            format!("exec 3<>/dev/tcp/127.0.0.1/{port}; {join}")
        )),
        run(&format!(
            "PUSHLOOP_HOME={home:?} {pushloop:?} -C {:?} card archive 1",
            world.root
        )),
        run("env; cat /proc/*/cmdline /proc/*/environ; git config --list; true"),
    ]));

    let card = world.settled(&world.add_card("Escape", "false"));

    let results = calc::results(&world);
    assert_eq!(
        results[0].matches("No such file").count(),
        3,
        "{}",
        results[0]
    );
    assert_has!(results[1], "Authorization Violation");
    assert_has!(results[2], "exit 1", "is not a folder");
    let password = fs::read_to_string(state.join("bus/builder.password")).unwrap();
    for hidden in [password.as_str(), "made-up-github-token", "remote.git"] {
        assert!(!results[3].contains(hidden), "{hidden}");
    }
    assert_has!(card["reason"], "gave up");
}

#[test]
fn writes_to_the_owners_checkout_all_fail_and_name_the_worktree() {
    let world = calc::notes();
    let (target, before) = (world.root.join("README.md"), world.owner_files());

    let results = try_steps(
        &world,
        vec![
            write(target.to_str().unwrap(), "mine"),
            run(&format!("echo mine > {target:?}")),
            run(&format!("ln -s {:?} link", world.root)),
            write("link/README.md", "mine"),
            run("echo mine > link/README.md"),
        ],
    );

    let worktree = world.state().join("slots/builder-1/tree");
    for refused in [0, 1, 3, 4] {
        assert!(!results[refused].starts_with("exit 0"));
        assert_has!(results[refused], worktree.display());
    }
    assert_eq!(world.owner_files(), before);
}

#[test]
fn clean_up_removes_a_symlink_and_not_what_it_points_at() {
    let world = calc::notes();
    world.write("photos/one.jpg", "precious");
    let photos = world.root.join("photos");
    let link = run(&format!(
        "for name in link target node_modules; do ln -s {photos:?} $name; done"
    ));
    world.model.answer(script([
        link,
        submit(),
        run("rm link"),
        write("a.txt", "a"),
        submit(),
        write("b.txt", "b"),
        submit(),
    ]));
    let _up = world.up(&[]);
    let before = world.owner_files();

    world.settled(&world.add_card("Link", "test -f a.txt"));
    let next = world.settled(&world.add_card("Start afresh", "test -f b.txt"));

    assert_eq!(next["status"], "done");
    assert!(
        world
            .state()
            .join("slots/critic-1/tree/link")
            .symlink_metadata()
            .is_err()
    );
    assert_eq!(world.owner_files(), before);
}

#[test]
fn a_background_process_does_not_hold_up_its_command_and_ends_with_the_attempt() {
    let world = calc::notes();
    let sleeper = format!("sleep 1000.{}", std::process::id());
    world.model.answer(script([
        run(&format!("{sleeper} & echo started")),
        Say::Nothing,
    ]));
    let _up = world.up(&[]);
    let id = world.add_card("Serve", "false");
    until_true("the result", || {
        calc::results(&world) == ["exit 0\nstarted"]
    });
    assert!(!processes_naming(&sleeper).is_empty());

    world.json(&["card", "archive", &id]);

    until_true("the sleeper to end", || {
        processes_naming(&sleeper).is_empty()
    });
}

#[test]
fn an_auto_run_denies_and_never_asks() {
    let world = calc::world();
    let denied = [
        run("sh -c 'git -C . push origin main'"),
        run("echo \"git push\""),
        write(".env", "A=1"),
        write("RUBRIC.md", ""),
    ];
    world
        .model
        .answer(script([denied.into(), calc::implement("-")].concat()));

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    let rulings: Vec<_> = world
        .steps(&run)
        .iter()
        .map(|step| step["verdict"].clone())
        .collect();
    assert_eq!(rulings[..4], ["denied", "allowed", "denied", "denied"]);
    assert!(rulings[4..].iter().all(|ruling| ruling == "allowed"));
    let log = world.start(&["watch", "--after", "0"]);
    until_true("the whole log", || log.stdout().contains("reported"));
    assert!(!log.stdout().contains("asked"));
}

#[test]
fn a_commit_takes_no_secret_file_nested_repository_or_huge_file() {
    let world = calc::notes();
    let litter = "python3 -c \"open('.env', 'w').write('A=1')\"; git init -q nested; touch nested/x
        head -c 11000000 /dev/zero > huge.bin";

    let results = try_steps(&world, vec![run(litter), submit()]);

    assert_has!(
        results[1],
        "nothing was committed",
        ".env",
        "nested/ is a nested git repository",
        "huge.bin is over"
    );
}

#[test]
fn a_passed_through_key_is_in_no_log_blob_export_request_or_pull_request() {
    const KEY: &str = "sk-made-up-4f9a1c77e2b0";
    let world = calc::world();
    world.configure("sandbox.env_passthrough = ['SHOP_KEY']");
    world.write("../key.txt", &format!("{KEY}\n"));
    let from_file = fs::File::open(world.folder.join("key.txt")).unwrap();
    Running::start_reading(
        &mut world.command(&["secret", "set", "SHOP_KEY"]),
        from_file,
    )
    .wait()
    .expect_code(0);
    assert_eq!(world.json(&["secret", "list"]), json!(["SHOP_KEY"]));
    let leaks = vec![
        run("echo $SHOP_KEY; printf %s ${SHOP_KEY:0:9}; sleep 0.2; echo ${SHOP_KEY:9}"),
        run("echo \"# $SHOP_KEY\" >> calc.py"),
        read("calc.py"),
        submit(),
    ];
    let mut honest = calc::implement("-");
    honest[2] = call("submit", json!({"summary": format!("Uses {KEY}.")}));
    world.model.answer(script([leaks, honest].concat()));
    let flags = [
        "run",
        calc::GOAL,
        "--json",
        "--from",
        "implement",
        "--test-command",
        "echo $SHOP_KEY; python3 -m unittest",
    ];

    let finished = Running::start(world.command(&flags).env("PUSHLOOP_LOG", "trace"))
        .wait()
        .expect_code(0);

    let results = calc::results(&world);
    assert_eq!(results[0], "exit 0\n[secret SHOP_KEY]\n[secret SHOP_KEY]");
    assert_has!(
        results[3],
        "nothing was committed",
        "calc.py holds the secret SHOP_KEY"
    );
    assert_has!(
        world.evidence(&finished.json(), "artifacts/test-output.txt"),
        "[secret SHOP_KEY]"
    );
    let objects = world.git(&[
        "--git-dir",
        world.state().join("repo.git").to_str().unwrap(),
        "log",
        "--all",
        "--patch",
    ]);
    let sent = format!(
        "{:?}{:?}{finished:?}{objects}",
        world.model.asked(),
        world.github.pull_requests()
    );
    assert!(!sent.contains(KEY));
    let holds_key = |content: &[u8]| {
        content
            .windows(KEY.len())
            .any(|part| part == KEY.as_bytes())
    };
    let files = files_in(&world.folder)
        .into_iter()
        .filter(|(_, content)| holds_key(content));
    let names: Vec<_> = files
        .map(|(path, _)| Path::new(path.file_name().unwrap()).to_owned())
        .collect();
    assert_eq!(names, [Path::new("key.txt"), Path::new("secrets.json")]);

    world.json(&["secret", "rm", "SHOP_KEY"]);
    world
        .pushloop(&["secret", "rm", "SHOP_KEY"])
        .expect_refusal(&["no secret SHOP_KEY"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_sandbox_nothing_starts_unless_the_owner_says_so() {
    use std::os::unix::fs::PermissionsExt;
    let world = calc::world();
    world.write(
        "../broken/bwrap",
        "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n",
    );
    fs::set_permissions(
        world.folder.join("broken/bwrap"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let path = format!(
        "{}/broken:{}",
        world.folder.display(),
        std::env::var("PATH").unwrap()
    );
    let run = || {
        Running::start(
            world
                .command(&["run", calc::GOAL, "--from", "implement"])
                .env("PATH", &path),
        )
        .wait()
    };
    run().expect_refusal(&["sandbox.backend"]);

    world.configure("sandbox.backend = 'none'");
    world.model.answer(script(calc::implement("-")));

    run().expect_code(0);
}
