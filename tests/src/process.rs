//! The real programs, started and watched from outside.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{until, until_true};

/// One of the six programs, from the build that this test or demo belongs to, or
/// else from the folder `PUSHLOOP_PROGRAMS`.
pub fn program(name: &str) -> PathBuf {
    if let Some(folder) = env::var_os("PUSHLOOP_PROGRAMS") {
        return PathBuf::from(folder).join(name);
    }
    let own = env::current_exe().unwrap();
    let folders = own.ancestors().skip(1).take(2);
    let found = folders.map(|it| it.join(name)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("{name} is not built; run `make test`"))
}

/// Git as this user, with none of the machine's settings.
pub fn git_in(folder: &Path, user: &str) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null");
    git.args(["-c", &format!("user.name={user}")]);
    git.args(["-c", &format!("user.email={user}@localhost")]);
    git
}

#[track_caller]
pub fn run_to_end(command: &mut Command) -> Finished {
    Running::start(command).wait()
}

/// What a command prints when it succeeds.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    run_to_end(command).expect_code(0).stdout
}

pub fn signal(pid: u32, signal: Signal) {
    kill(Pid::from_raw(pid.cast_signed()), signal).unwrap();
}

fn ps(arguments: &[&str]) -> String {
    let output = Command::new("ps").args(arguments).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// A zombie does not count.
pub fn is_alive(pid: u32) -> bool {
    let state = ps(&["-o", "stat=", "-p", &pid.to_string()]);
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

/// The command lines that hold this text.
pub fn processes_naming(text: &str) -> Vec<String> {
    ps(&["-axww", "-o", "args="])
        .lines()
        .filter(|line| line.contains(text))
        .map(str::to_owned)
        .collect()
}

/// Whether any command line holds this text.
pub fn is_running(text: &str) -> bool {
    !processes_naming(text).is_empty()
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn expect_code(self, code: i32) -> Finished {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// Exit code 1, and one line that has all of these words.
    #[track_caller]
    pub fn expect_refusal(self, words: &[&str]) {
        let Finished { stderr, .. } = self.expect_code(1);
        assert_eq!(stderr.lines().count(), 1, "{stderr}");
        for word in words {
            assert!(stderr.contains(word), "{stderr} lacks {word:?}");
        }
    }
}

/// A command in the background. Dropping it asks it to end, and waits.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        Running::start_reading(command, Stdio::null())
    }

    pub fn start_reading(command: &mut Command, stdin: impl Into<Stdio>) -> Running {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        command
            .stdin(stdin)
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap());
        Running {
            child: command.spawn().unwrap(),
            stdout,
            stderr,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into_owned()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stderr).unwrap()).into_owned()
    }

    #[track_caller]
    pub fn until_stdout(&self, text: &str) {
        until_true(text, || self.stdout().contains(text));
    }

    #[track_caller]
    pub fn until_stderr(&self, text: &str) {
        until_true(text, || self.stderr().contains(text));
    }

    /// Waits until a run has put this many questions to the owner.
    #[track_caller]
    pub fn until_questions(&self, count: usize) {
        let asked = || self.stderr().matches("Question ").count();
        until_true("a question", || asked() == count);
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn wait(mut self) -> Finished {
        let status = until("the command to end", || self.child.try_wait().unwrap());
        Finished {
            code: status.code(),
            stdout: self.stdout(),
            stderr: self.stderr(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.has_ended() {
            signal(self.pid(), Signal::SIGTERM);
            let _ = self.child.wait();
        }
        if std::thread::panicking() {
            let (stdout, stderr) = (self.stdout(), self.stderr());
            eprintln!("--- output of a background command:\n{stdout}{stderr}");
        }
    }
}
