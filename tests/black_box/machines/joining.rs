//! Inviting and joining, and the mistakes that people make on the way.

use std::{
    io::{BufRead, BufReader},
    net::TcpStream,
};

use super::*;
use crate::calc;

/// What a NATS server says of itself, before any login.
fn greeting(port: u16) -> Option<Value> {
    let mut line = String::new();
    let stream = TcpStream::connect(("127.0.0.1", port)).ok()?;
    BufReader::new(stream).read_line(&mut line).ok()?;
    serde_json::from_str(line.strip_prefix("INFO ")?).ok()
}

#[test]
fn the_entrance_opens_only_when_told_to_and_only_with_tls() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let invite_with = |flags: &[&str]| world.pushloop(&[&["machine", "invite"], flags].concat());
    invite_with(&["gpu"]).expect_refusal(&["loopback", "bus.listen"]);
    assert_eq!(items(&world.json(&["status"])["services"]).len(), 2);

    let port = open_entrance(&world, "");

    let entrance = until("the entrance", || greeting(port));
    assert_fields!(entrance, tls_required = true, auth_required = true);
    let named = world.json(&["machine", "invite", "gpu", "--address", "first.local"]);
    assert_eq!(named["urls"][0], format!("tls://first.local:{port}"));
    invite_with(&["gpu"]).expect_refusal(&["invited already", "revoke gpu"]);
    invite_with(&["a.>"]).expect_refusal(&["letters, digits"]);
    invite_with(&["b", "--address", "http://x/"]).expect_refusal(&["--address"]);
    world.refuses(&["machine", "revoke", "b"], &["no machine b"]);

    let moved = open_entrance(&world, "");
    until_true("the move", || {
        greeting(moved).is_some() && greeting(port).is_none()
    });
    world.configure("");
    until_true("the entrance to close", || greeting(moved).is_none());
}

#[test]
fn a_join_that_cannot_work_says_why() {
    let (world, impostor) = (calc::notes(), calc::notes());
    let port = open_entrance(&world, "");
    let invitation = invite(&world, "gpu");
    let machine = Machine::new();
    let join = |words: &[&str]| machine.pushloop(&[&["machine", "join"], words].concat());

    join(&[]).expect_refusal(&["joined no project", "machine invite"]);
    join(&[&invitation[..invitation.len() - 20]]).expect_refusal(&["not a whole invitation"]);
    let refused = world.pushloop(&["machine", "join", &invitation]);
    refused.expect_refusal(&["no clone", "empty folder"]);

    impostor.configure(&format!("bus.listen = '127.0.0.1:{port}'"));
    let other_host = impostor.up(&["--only", "board"]);
    until("the other entrance", || greeting(port));
    join(&[&invitation]).expect_refusal(&["not the server that the invitation pins"]);
    world.refuses(&["machine", "invite", "b"], &["bus.listen", "free port"]);
    drop(other_host);

    // As it arrives by mail, and before the first host is up.
    let (head, tail) = invitation.split_at(72);
    let waiting = machine.start(&["machine", "join", &format!(" {head}\r\n  {tail}\r\n")]);
    waiting.until_stderr("waiting for tls://");
    let _up = world.up(&["--only", "board"]);
    let _builder = joined(waiting);

    assert_eq!(processes_naming(tail), [""; 0]);
    join(&[]).expect_refusal(&["already running"]);
    machine
        .pushloop(&["status"])
        .expect_refusal(&["another host"]);
    let twin = Machine::new();
    let refused = twin.pushloop(&["machine", "join", &invitation]);
    assert_has!(
        refused.expect_code(1).stderr,
        "another builder is working as gpu"
    );
}
