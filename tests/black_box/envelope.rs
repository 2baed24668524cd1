//! What a command cannot reach, and what never leaves.

use std::fs;

use pushloop_tests::*;

use crate::calc::{self, FROM_IMPLEMENT, run_goal};

/// Runs these steps on a card, and returns what the model was shown for each.
fn try_steps(world: &World, steps: Vec<Say>) -> Vec<String> {
    world.play(steps);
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
    let port = contents(state.join("bus/port"));
    let home = state.parent().unwrap();
    let join = r#"printf 'CONNECT {"user":"critic"}\r\nPING\r\n' >&3; head -2 <&3"#;
    let [database, socket, critics] =
        ["board.db", "board.sock", "bus/critic.password"].map(|name| state.join(name));
    let connect = format!("exec 3<>/dev/tcp/127.0.0.1/{port}; {join}");
    let archive = format!("{pushloop:?} -C {:?} card archive 1", world.root);
    world.play([
        run(&format!("cat {database:?} {socket:?} {critics:?}")),
        run(&format!("bash -c {connect:?}")),
        run(&format!("PUSHLOOP_HOME={home:?} {archive}")),
        run("env; cat /proc/*/cmdline /proc/*/environ; git config --list; true"),
    ]);

    let card = world.settle_new("Escape", "false");

    let results = calc::results(&world);
    assert_eq!(results[0].matches("No such file").count(), 3, "{results:?}");
    assert_has!(results[1], "Authorization Violation");
    assert_has!(results[2], "exit 1", "is not a folder");
    let password = contents(state.join("bus/builder.password"));
    assert_lacks!(results[3], password, "made-up-github-token", "remote.git");
    assert_has!(card["reason"], "gave up");
}

#[test]
fn writes_to_the_owners_checkout_all_fail_and_name_the_worktree() {
    let world = calc::notes();
    let (target, before) = (world.root.join("README.md"), world.owner_files());

    let steps = vec![
        write(target.to_str().unwrap(), "mine"),
        run(&format!("echo mine > {target:?}")),
        run(&format!("ln -s {:?} link", world.root)),
        write("link/README.md", "mine"),
        run("echo mine > link/README.md"),
    ];
    let results = try_steps(&world, steps);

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
    world.play([
        link,
        submit(),
        run("rm link"),
        write("a.txt", "a"),
        submit(),
        write("b.txt", "b"),
        submit(),
    ]);
    let _up = world.up(&[]);
    let before = world.owner_files();

    world.settle_new("Link", "test -f a.txt");
    let next = world.settle_new("Start afresh", "test -f b.txt");

    assert_eq!(next["status"], "done");
    let link = world.state().join("slots/critic-1/tree/link");
    assert!(link.symlink_metadata().is_err());
    assert_eq!(world.owner_files(), before);
}

#[test]
fn a_background_process_does_not_hold_up_its_command_and_ends_with_the_attempt() {
    let world = calc::notes();
    let sleeper = format!("sleep 1000.{}", std::process::id());
    world.play([run(&format!("{sleeper} & echo started")), Say::Nothing]);
    let _up = world.up(&[]);
    let id = world.add_card("Serve", "false");
    until_true("the result", || {
        calc::results(&world) == ["exit 0\nstarted"]
    });
    assert!(is_running(&sleeper));

    world.json(&["card", "archive", &id]);

    until_true("the sleeper to end", || !is_running(&sleeper));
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
    world.play([denied.into(), calc::implement("-")].concat());

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    let rulings = column(&world.steps(&run), "verdict");
    assert_eq!(rulings[..4], ["denied", "allowed", "denied", "denied"]);
    assert!(rulings[4..].iter().all(|ruling| ruling == "allowed"));
    let log = world.start(&["watch", "--after", "0"]);
    log.until_stdout("reported");
    assert_lacks!(log.stdout(), "asked");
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
    let mut set = world.command(&["secret", "set", "SHOP_KEY"]);
    let setting = Running::start_reading(&mut set, from_file);
    setting.wait().expect_code(0);
    assert_eq!(world.json(&["secret", "list"]), json!(["SHOP_KEY"]));
    let leaks = vec![
        run("echo $SHOP_KEY; printf %s ${SHOP_KEY:0:9}; sleep 0.2; echo ${SHOP_KEY:9}"),
        run("echo \"# $SHOP_KEY\" >> calc.py"),
        read("calc.py"),
        submit(),
    ];
    let mut honest = calc::implement("-");
    honest[2] = call("submit", json!({"summary": format!("Uses {KEY}.")}));
    world.play([leaks, honest].concat());
    let mut command = world.command(&["run", calc::GOAL, "--json", "--from", "implement"]);
    command.args(["--test-command", "echo $SHOP_KEY; python3 -m unittest"]);
    let finished = run_to_end(command.env("PUSHLOOP_LOG", "trace")).expect_code(0);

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
    let objects = world.store_git(&["log", "--all", "--patch"]);
    let (asked, opened) = (world.model.asked(), world.github.pull_requests());
    assert_lacks!(format!("{asked:?}{opened:?}{finished:?}{objects}"), KEY);
    let mut files = files_in(&world.folder);
    files.retain(|_, content| String::from_utf8_lossy(content).contains(KEY));
    let names = Vec::from_iter(files.keys().map(|path| path.file_name().unwrap()));
    assert_eq!(names, ["key.txt", "secrets.json"]);

    world.json(&["secret", "rm", "SHOP_KEY"]);
    world.refuses(&["secret", "rm", "SHOP_KEY"], &["no secret SHOP_KEY"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_sandbox_nothing_starts_unless_the_owner_says_so() {
    let world = calc::world();
    let broken = "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n";
    let path = world.stand_in("bwrap", broken);
    let arguments = ["run", calc::GOAL, "--from", "implement"];
    let run = || run_to_end(world.command(&arguments).env("PATH", &path));
    run().expect_refusal(&["sandbox.backend"]);

    world.configure("sandbox.backend = 'none'");
    world.play(calc::implement("-"));

    run().expect_code(0);
}
