//! Clients that share no code with pushloop. `make test-clients` runs these.

use std::process::Command;

use pushloop_tests::*;

use super::{CHECK, world};

#[test]
#[ignore = "needs nats-py"]
fn nats_py_reads_events_as_a_log_and_each_service_answers_a_ping() {
    let world = world();
    let _up = world.up(&[]);
    let url = world.json(&["status"])["bus_url"].clone();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/black_box/upkeep/observer.py");

    let observer =
        Running::start(Command::new("python3").args(["-u", script, url.as_str().unwrap()]));

    for role in ["board", "driver", "builder", "critic", "reporter"] {
        observer.until_stdout(&format!("\"pushloop-{role}\""));
    }
    world.add_card("Write", CHECK);
    observer.until_stdout("pushloop.event.card.1.done card 1 done: Write\n");
}

#[test]
#[ignore = "needs grpcurl"]
fn grpcurl_finds_the_service_and_reads_a_card() {
    let world = world();
    let _up = world.up(&["--only", "board"]);
    world.add_card("Over gRPC", CHECK);
    let socket = world.json(&["status"])["grpc_socket"].clone();
    let address = format!("unix://{}", socket.as_str().unwrap());
    let call = |data: &str, what: &str| {
        output_of(Command::new("grpcurl").args(["-plaintext", "-d", data, &address, what]))
    };

    assert_has!(call("", "list"), "pushloop.v1.Board");
    assert_has!(call("{}", "grpc.health.v1.Health/Check"), "SERVING");
    assert_has!(
        call(r#"{"id": 1}"#, "pushloop.v1.Board/GetCard"),
        "Over gRPC"
    );
}
