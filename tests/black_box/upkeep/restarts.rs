//! One service at a time is restarted, and nothing is lost.

use std::{fs, io::Write, net::TcpListener};

use pushloop_tests::*;

use super::{CHECK, RUN, honest, services, world};

/// The builder's second call hangs, once.
fn hang_once(world: &World) {
    let mut has_hung = false;
    world.model.answer(move |asked| match asked.round() {
        1 if !std::mem::replace(&mut has_hung, true) => Say::Nothing,
        _ => honest(asked),
    });
}

#[test]
fn a_builder_that_is_restarted_or_killed_repeats_only_the_call_in_flight() {
    let world = world();
    let up = world.up(&[]);
    let restart = || drop(world.json(&["service", "restart", "builder"]));
    let kill = || signal(world.pid("builder"), Signal::SIGKILL);
    let endings: [(&dyn Fn(), &str); 2] = [
        (&restart, "released: builder-1 shut down"),
        (&kill, "resumed"),
    ];
    for (end, event) in endings {
        hang_once(&world);
        let id = world.add_card("Write", CHECK);
        let rounds = || {
            let mut asked = world.model.asked_by("builder");
            asked.retain(|asked| asked.card == id);
            Vec::from_iter(asked.iter().map(Asked::round))
        };
        until_true("the call", || rounds().len() == 2);

        end();

        let card = world.settled(&id);
        assert_fields!(card, status = "done", attempts = 1);
        assert_eq!(rounds(), [0, 1, 1]);
        assert_has!(up.stdout(), format!("card {id} {event}"));
    }
}

#[test]
fn a_killed_builders_commands_end_with_it() {
    let world = world();
    let sleeper = format!("sleep 1000.{}", std::process::id());
    world.play([run(&format!("{sleeper} & {sleeper}")), Say::Nothing]);
    let _up = world.up(&[]);
    world.add_card("Sleep", CHECK);
    let sleepers = || {
        let lines = processes_naming(&sleeper);
        lines.iter().filter(|it| it.starts_with("sleep")).count()
    };
    until_true("both sleepers", || sleepers() == 2);

    signal(world.pid("builder"), Signal::SIGKILL);

    until_true("their end", || sleepers() == 0);
}

#[test]
fn each_service_is_restarted_alone_and_has_a_log() {
    let world = world();
    let refused = world.pushloop(&["service", "restart", "critic"]);
    refused.expect_refusal(&["not running", "pushloop up"]);
    world.refuses(&["service", "logs", "critic"], &["no log"]);
    let _up = world.up(&[]);
    until_true("all six", || services(&world).len() == 6);
    for (role, pid) in services(&world) {
        let before = services(&world);

        world.json(&["service", "restart", &role]);

        let mut ended = before;
        ended.retain(|service| !services(&world).contains(service));
        assert_eq!(ended, [(role, pid)]);
    }
    assert_eq!(world.settle_new("Write", CHECK)["status"], "done");
    assert_has!(
        world.pushloop(&["service", "logs", "critic"]).stdout,
        "claimed: Write"
    );
    let last = world.pushloop(&["service", "logs", "board", "-n", "1"]);
    assert_eq!(last.stdout.lines().count(), 1);
}

#[test]
fn a_long_log_is_set_aside_while_its_service_runs() {
    let world = world();
    let _up = world.up(&["--only", "board"]);
    let follow = world.start(&["service", "logs", "board", "--follow"]);
    let log = world.state().join("logs/board.log");
    let mut file = fs::File::options().append(true).open(&log).unwrap();

    file.write_all(&vec![b'x'; 9 << 20]).unwrap();

    until_true("the rotation", || log.metadata().unwrap().len() < 1 << 20);
    assert!(log.with_extension("log.1").metadata().unwrap().len() > 9 << 20);
    until_true("a new line", || {
        world.add_card("Afterwards", CHECK);
        follow.stdout().contains("Afterwards")
    });
}

#[test]
fn everyone_follows_a_bus_that_comes_back_on_another_port() {
    let world = world();
    let up = world.up(&[]);
    let read_port = || -> u16 { contents(world.state().join("bus/port")).parse().unwrap() };
    let port = read_port();
    let _taken = until("the port", || {
        let mut running = services(&world).into_iter();
        let (_, bus) = running.find(|(role, _)| role == "bus")?;
        signal(bus, Signal::SIGKILL);
        until_true("its end", || !is_alive(bus));
        until_true("the supervisor to see it", || {
            services(&world).iter().all(|(_, pid)| *pid != bus)
        });
        TcpListener::bind(("127.0.0.1", port)).ok()
    });

    until_true("the move", || read_port() != port);
    world.add_card("Write", CHECK);

    up.until_stdout("card 1 done");
}

#[test]
fn a_run_is_told_when_the_services_lack_its_variables() {
    let world = world();
    let _up = world.up(&["--only", "board"]);

    let run = run_to_end(world.command(&RUN).env("GH_REPO", "acme/other"));

    assert_has!(run.stderr, "do not have this shell's GH_REPO;");
}
