//! Builders on other machines, and a bus that pushloop does not run.

mod distrust;
mod joining;
mod outside_bus;
#[cfg(target_os = "linux")]
mod partition;
mod stopping;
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

/// Reading what `up` prints costs far less than asking the board again and again.
#[track_caller]
fn until_event(up: &Running, summary: &str) {
    until_true(summary, || up.stdout().contains(summary));
}

/// The card, once it is done.
#[track_caller]
fn done(world: &World, up: &Running, id: &str) -> serde_json::Value {
    let endings = ["done", "blocked"].map(|ending| format!("card {id} {ending}"));
    until_true("the card to settle", || {
        endings.iter().any(|it| up.stdout().contains(it))
    });
    let card = world.card(id);
    assert_eq!(card["status"], "done", "{card}");
    card
}

/// A file on the branch that cards land on, from pushloop's own repository.
fn landed(world: &World, path: &str) -> String {
    store_git(world, &["show", &format!("pushloop/work:{path}")])
}

fn store_git(world: &World, arguments: &[&str]) -> String {
    let store = format!("--git-dir={}", world.state().join("repo.git").display());
    world.git(&[&[store.as_str()], arguments].concat())
}
