//! `bus.url`, against real servers that are given exactly what `pushloop bus users` prints.

use std::{net::TcpStream, path::Path};

use super::*;
use crate::calc;

fn print_users(world: &World) -> PathBuf {
    let path = world.folder.join("users.conf");
    put_file(&path, output_of(&mut world.command(&["bus", "users"])));
    path
}

fn server(config: &Path, port: u16, flags: &[&str]) -> Running {
    let mut command = Command::new("nats-server");
    command.env("PATH", path_with_sbin());
    command.args(["--addr", "127.0.0.1", "--port", &port.to_string()]);
    let mut server = Running::start(command.arg("--config").arg(config).args(flags));
    until_true("the server", || {
        assert!(!server.has_ended());
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    server
}

#[test]
fn a_cluster_carries_the_work_through_the_loss_of_a_server() {
    let world = calc::notes();
    let ports = [free_port(), free_port()];
    let [one, two] = ports.map(|port| format!("nats://127.0.0.1:{port}"));
    world.configure(&format!("bus.url = '{one}, {two}'"));
    world.model.answer(calc::write_own_file);
    world.refuses(&["status"], &["cannot join the bus", "bus.url"]);
    let users = print_users(&world);
    let routes = [free_port(), free_port()].map(|port| format!("nats://127.0.0.1:{port}"));
    let member = |own: usize| {
        let links = ["--cluster", &routes[own], "--routes", &routes[1 - own]];
        let flags = [&["--cluster_name", "c"], &links[..]].concat();
        server(&users, ports[own], &flags)
    };
    let first = member(0);
    let up = world.up(&["--only", "builder,critic"]);
    let _second = member(1);

    done(&world, &up, &world.add_card("One", "test -f 1.txt"));
    signal(first.pid(), Signal::SIGKILL);
    done(&world, &up, &world.add_card("Two", "test -f 2.txt"));
    let status = world.json(&["status"]);
    assert_lacks!(status["services"], "bus");
    assert_has!(status["bus_url"], "-observer:", ports[1]);
}

#[test]
fn a_machine_joins_a_server_with_tls_and_is_revoked_though_its_user_remains() {
    let world = calc::notes();
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (certificate, key) = (world.folder.join("nats.crt"), world.folder.join("nats.key"));
    fs::write(&certificate, made.cert.pem()).unwrap();
    fs::write(&key, made.signing_key.serialize_pem()).unwrap();
    let port = free_port();
    world.configure(&format!(
        "bus.url = ['tls://127.0.0.1:{port}']\nbus.ca = '../nats.crt'"
    ));
    world.play([]);
    let users = world.folder.join("users.conf");
    fs::write(&users, "authorization { user: somebody, password: else }").unwrap();
    let [certificate, key] = [&certificate, &key].map(|path| path.to_str().unwrap());
    let tls = ["--tls", "--tlscert", certificate, "--tlskey", key];
    let lacking_users = server(&users, port, &tls);
    world.refuses(&["status"], &["pushloop bus users"]);
    drop(lacking_users);

    let invitation = invite(&world, "gpu");
    let _server = server(&print_users(&world), port, &tls);
    let up = world.up(NO_BUILDER);
    let machine = Machine::new();
    machine.model.answer(calc::write_own_file);
    let builder = machine.join(&invitation);

    done(&world, &up, &world.add_card("One", "test -f 1.txt"));

    let revoked = world.pushloop(&["machine", "revoke", "gpu"]).expect_code(0);
    assert_has!(revoked.stdout, "off the server too");
    assert_has!(builder.wait().expect_code(1).stderr, "revoked");
}
