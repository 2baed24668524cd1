//! Builders on other machines, and a bus that pushloop does not run.

mod distrust;
mod joining;
mod outside_bus;
#[cfg(target_os = "linux")]
mod partition;
mod working;

use std::{fs, net::TcpListener, path::PathBuf, process::Command};

use pushloop_tests::*;
use tempfile::TempDir;

/// Every role but the builder, so that the other machine gets the cards.
const NO_BUILDER: &[&str] = &["--only", "driver,critic"];

fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

/// Opens the gate, on loopback, and returns its port. The critic approves of everything.
fn open_gate(world: &World, keys: &str) -> u16 {
    let port = free_port();
    world.configure(&format!("bus.listen = '127.0.0.1:{port}'\n{keys}"));
    world.model.answer(script([]));
    port
}

fn invite(world: &World, name: &str) -> String {
    let invited = world.json(&["machine", "invite", name]);
    invited["invitation"].as_str().unwrap().to_owned()
}

/// The second host: its own folder, state and model.
struct Machine {
    folder: PathBuf,
    model: FakeModel,
    disk: TempDir,
}

impl Machine {
    fn new() -> Machine {
        Machine::with(FakeModel::start())
    }

    fn with(model: FakeModel) -> Machine {
        let disk = tempfile::tempdir_in("/tmp").unwrap();
        let folder = disk.path().join("my builder");
        fs::create_dir(&folder).unwrap();
        let config = format!(
            "model.url = {:?}\nweb.allow_hosts = ['127.0.0.1']\n",
            model.url()
        );
        fs::write(folder.join("pushloop.toml"), config).unwrap();
        Machine {
            folder,
            model,
            disk,
        }
    }

    fn prepare(&self, mut command: Command, arguments: &[&str]) -> Command {
        command.arg("-C").arg(&self.folder).args(arguments);
        command.env("PUSHLOOP_HOME", self.disk.path().join("state"));
        command
    }

    fn start(&self, arguments: &[&str]) -> Running {
        Running::start(&mut self.prepare(Command::new(program("pushloop")), arguments))
    }

    #[track_caller]
    fn join(&self, invitation: &str) -> Running {
        joined(self.start(&["machine", "join", invitation]))
    }

    /// Has the model start a command that never ends, and then finish the card as `a.txt`.
    fn script_endless_command(&self) -> impl Fn() -> bool + use<> {
        let name = format!("endless-{}", proto::random_hex(4));
        let command = format!("sh -c 'while sleep 0.1; do :; done' {name}");
        let steps = [run(&command), write("a.txt", "a"), submit()];
        self.model.answer(script(steps));
        move || !processes_naming(&name).is_empty()
    }

    /// What the model was shown after each of its steps.
    fn results(&self) -> Vec<String> {
        let asked = self.model.asked();
        let later = asked.iter().filter(|asked| asked.turn() > 0);
        later.map(Asked::last).collect()
    }
}

#[track_caller]
fn joined(mut builder: Running) -> Running {
    until_true("the machine to join", || {
        assert!(!builder.has_ended());
        builder.stderr().contains("connected to the first host")
    });
    builder
}

#[track_caller]
fn until_status(world: &World, id: &str, status: &str) {
    until_true(status, || world.card(id)["status"] == status);
}

/// A file on the branch that cards land on, from pushloop's own repository.
fn landed(world: &World, path: &str) -> String {
    store_git(world, &["show", &format!("pushloop/work:{path}")])
}

fn store_git(world: &World, arguments: &[&str]) -> String {
    let store = format!("--git-dir={}", world.state().join("repo.git").display());
    world.git(&[&[store.as_str()], arguments].concat())
}
