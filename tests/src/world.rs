//! A real git repository with a remote, and pushloop set up to work on it.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use client::Board;
use proto::{Login, Role};
use serde_json::Value;
use tempfile::TempDir;

use crate::{
    FakeGitHub, FakeModel, Finished, Running, Server, block_on, processes_naming, program, site,
    until, until_true,
};

const PAGE: &str = "<title>Arithmetic</title><p>Subtraction takes b from a.</p>";

pub struct World {
    /// The owner's checkout. Its path has a space in it.
    pub root: PathBuf,
    pub remote: PathBuf,
    pub model: FakeModel,
    pub github: FakeGitHub,
    /// Serves `/guide`, and is in `web.allow_hosts`.
    pub site: Server,
    pub folder: PathBuf,
    _removes_folder: TempDir,
}

impl World {
    /// A repository with these files in one commit on `main`, pushed to `origin`.
    pub fn new(files: &[(&str, &str)]) -> World {
        let world = World::without_repository();
        world.git(&["init", "--quiet", "--initial-branch=main"]);
        world.git(&["init", "--quiet", "--bare", world.remote.to_str().unwrap()]);
        world.git(&["remote", "add", "origin", world.remote.to_str().unwrap()]);
        world.commit(files);
        world.git(&["push", "--quiet", "origin", "main"]);
        world.configure("");
        world
    }

    pub fn without_repository() -> World {
        // Short, because a socket's path is limited.
        let temp = tempfile::tempdir_in("/tmp").unwrap();
        let folder = temp.path().canonicalize().unwrap();
        let root = folder.join("my project");
        fs::create_dir(&root).unwrap();
        World {
            root,
            remote: folder.join("remote.git"),
            model: FakeModel::start(),
            github: FakeGitHub::start(&folder.join("gh")),
            site: site("/guide", PAGE),
            folder,
            _removes_folder: temp,
        }
    }

    /// Writes `pushloop.toml`: these dotted keys, and the ones that point at the fakes.
    pub fn configure(&self, keys: &str) {
        let ours = [
            ("model.url", format!("{:?}", self.model.url())),
            ("web.allow_hosts", format!("[{:?}]", self.site.host)),
            ("bus.port", "0".to_owned()),
            ("page.port", "0".to_owned()),
        ];
        let unset = ours
            .iter()
            .filter(|(key, _)| !keys.lines().any(|line| line.trim().starts_with(key)));
        let ours: String = unset
            .map(|(key, value)| format!("{key} = {value}\n"))
            .collect();
        self.write("pushloop.toml.new", &format!("{ours}{keys}\n"));
        fs::rename(
            self.root.join("pushloop.toml.new"),
            self.root.join("pushloop.toml"),
        )
        .unwrap();
    }

    pub fn write(&self, path: &str, content: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        files
            .iter()
            .for_each(|(path, content)| self.write(path, content));
        self.git(&["add", "--all", "--", ".", ":!pushloop.toml"]);
        self.git(&[
            "commit",
            "--quiet",
            "--allow-empty",
            "-m",
            "The owner's work",
        ]);
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(&self.root)
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=owner", "-c", "user.email=owner@localhost"]);
        let output = git.args(arguments).output().unwrap();
        assert!(
            output.status.success(),
            "git {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout)
            .unwrap()
            .trim_end()
            .to_owned()
    }

    /// Every byte of the checkout, with its HEAD and index, less pushloop's own exports.
    pub fn checkout(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = files_in(&self.root);
        files.retain(|path, _| {
            let is_ours = [".pushloop", ".git"]
                .iter()
                .any(|ours| path.starts_with(ours));
            !is_ours || path == Path::new(".git/HEAD") || path == Path::new(".git/index")
        });
        files
    }

    /// The checkout without what `up` exports.
    pub fn owner_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = self.checkout();
        files.retain(|path, _| !path.starts_with("status"));
        files
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(program("pushloop"));
        command
            .current_dir(&self.root)
            .args(arguments)
            .envs(self.github.environment());
        command
            .env("PUSHLOOP_HOME", self.folder.join("state"))
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        command.env_remove("BRAVE_API_KEY");
        command
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        Running::start(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn pushloop(&self, arguments: &[&str]) -> Finished {
        self.start(arguments).wait()
    }

    /// The JSON that a command prints when it succeeds.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.pushloop(&[arguments, &["--json"]].concat())
            .expect_code(0)
            .json()
    }

    /// `pushloop up` with these arguments, once the board answers.
    pub fn up(&self, arguments: &[&str]) -> Running {
        let mut up = self.start(&[&["up"], arguments].concat());
        until_true("the services", || {
            assert!(!up.has_ended());
            up.stdout().starts_with("Up")
        });
        up
    }

    /// Adds a card with one check, and returns its id.
    pub fn add_card(&self, title: &str, check: &str) -> String {
        self.json(&["card", "add", title, "--check", check])["id"].to_string()
    }

    pub fn card(&self, id: &str) -> Value {
        self.json(&["card", "show", id])
    }

    /// The card, once it is done or blocked.
    #[track_caller]
    pub fn settled(&self, id: &str) -> Value {
        until("the card to settle", || {
            Some(self.card(id))
                .filter(|card| card["status"] == "done" || card["status"] == "blocked")
        })
    }

    /// Adds a card and works it until it is done or blocked.
    #[track_caller]
    pub fn work_card(&self, check: &str) -> Value {
        let _up = self.up(&[]);
        self.settled(&self.add_card("Do the work", check))
    }

    pub fn pid(&self, role: &str) -> u32 {
        until("the service to run", || {
            let status = self.json(&["status"]);
            let service = status["services"]
                .as_array()?
                .iter()
                .find(|service| service["role"] == role)?;
            Some(service["pid"].as_u64()? as u32)
        })
    }

    /// The project's state folder, once a command has made it.
    pub fn state(&self) -> PathBuf {
        let id = fs::read_to_string(self.root.join(".git/pushloop-id")).unwrap();
        self.folder.join("state").join(id.trim())
    }

    /// Joins the bus with a role's own password.
    pub fn bus(&self, role: Role) -> async_nats::Client {
        let read = |name: &str| fs::read_to_string(self.state().join("bus").join(name)).unwrap();
        let password = read(&format!("{role}.password"));
        let login = Login::on_loopback(read("port").parse().unwrap(), role, password);
        block_on(proto::connect(&login)).unwrap()
    }

    pub fn board(&self, role: Role) -> Board {
        Board::new(self.bus(role), role, Some(Duration::from_secs(60)))
    }

    /// A file in a run's evidence folder.
    #[track_caller]
    pub fn evidence(&self, run: &Value, name: &str) -> String {
        fs::read_to_string(Path::new(run["evidence_dir"].as_str().unwrap()).join(name)).unwrap()
    }

    pub fn steps(&self, run: &Value) -> Vec<Value> {
        let lines = self.evidence(run, "steps.jsonl");
        lines
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn phases(&self, run: &Value) -> Vec<Value> {
        serde_json::from_str(&self.evidence(run, "phases.json")).unwrap()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let logs = files_in(&self.folder.join("state"));
            for (path, log) in logs
                .iter()
                .filter(|(path, _)| path.extension().is_some_and(|it| it == "log"))
            {
                eprintln!(
                    "--- {}\n{}",
                    path.display(),
                    proto::abridge(&String::from_utf8_lossy(log), 3_000)
                );
            }
            return;
        }
        let folder = self.folder.to_str().unwrap();
        until_true("every process to end", || {
            processes_naming(folder).is_empty()
        });
    }
}

/// The regular files under a folder, by relative path.
pub fn files_in(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, kind) = (entry.path(), entry.file_type().unwrap());
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() {
                files.insert(
                    path.strip_prefix(root).unwrap().to_owned(),
                    fs::read(&path).unwrap_or_default(),
                );
            }
        }
    }
    files
}
