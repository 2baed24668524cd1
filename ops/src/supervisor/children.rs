//! The supervisor's child processes.

use std::{
    collections::BTreeMap, env, fmt, io, path::PathBuf, process::Stdio, sync::LazyLock,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use project::Project;
use tokio::{
    process::{Child, Command},
    time::{Instant, timeout_at},
};

use super::{Endpoint, bus, endpoint::Running, gate, last_words, logs::rotate, open_log};

const STOP_GRACE: Duration = Duration::from_secs(5);
/// A child that lived this long is restarted at once. One that did not waits longer each time.
const HEALTHY_AFTER: Duration = Duration::from_secs(2);
const PAUSE_MIN: Duration = Duration::from_millis(100);
const PAUSE_MAX: Duration = Duration::from_secs(1);
/// For one that said why it cannot start, which is unlikely to change soon.
const PAUSE_MAX_AFTER_REFUSAL: Duration = Duration::from_secs(5);

/// Looked up once, because Linux names a program "… (deleted)" after an upgrade replaces it.
static OWN_PATH: LazyLock<io::Result<PathBuf>> =
    LazyLock::new(|| env::current_exe()?.canonicalize());

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    pub(super) role: String,
    pub(super) slot: u8,
}

impl Name {
    pub(super) fn bus() -> Name {
        Name {
            role: "bus".to_owned(),
            slot: 1,
        }
    }

    pub(super) fn gate() -> Name {
        Name {
            role: "gate".to_owned(),
            slot: 1,
        }
    }

    pub(super) fn relay() -> Name {
        Name {
            role: "relay".to_owned(),
            slot: 1,
        }
    }

    pub(super) fn board() -> Name {
        Name {
            role: "board".to_owned(),
            slot: 1,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.slot {
            1 => f.write_str(&self.role),
            slot => write!(f, "{}-{slot}", self.role),
        }
    }
}

pub(crate) fn own_path() -> Result<PathBuf> {
    let found = OWN_PATH.as_ref().context("cannot find this program's path");
    found.cloned()
}

/// The services come from our own folder, so that all six are of one version.
pub(crate) fn program(role: &str) -> Result<PathBuf> {
    match role {
        "bus" | "gate" => return bus::program(),
        "relay" => return program("builder"),
        _ => {}
    }
    let path = own_path()?.with_file_name(format!("pushloop-{role}"));
    ensure!(
        path.is_file(),
        "{} is missing; `make install` installs all six programs",
        path.display()
    );
    Ok(path)
}

pub(super) fn spawn(project: &Project, name: &Name) -> Result<Child> {
    let mut command = Command::new(program(&name.role)?);
    if *name == Name::bus() {
        command.arg("--config").arg(project.state().bus_config());
        // One thread carries all that the board can answer, and more only take its CPU.
        command.env("GOMAXPROCS", "1");
    } else if *name == Name::gate() {
        gate::configure(project, None)?;
        command.arg("--config").arg(project.state().gate_config());
    } else {
        command
            .args((*name == Name::relay()).then_some("relay"))
            .arg("-C")
            .arg(project.root())
            .args(["--slot", &name.slot.to_string()]);
    }
    // An installed service has no shell to take it from, and a daemon has no keychain.
    if let Ok(Some(token)) = project.state().vault().get("GH_TOKEN") {
        command.env("GH_TOKEN", token);
    }
    let log = open_log(project.state(), &name.to_string())?;
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log);
    command
        .spawn()
        .with_context(|| format!("cannot start the {name}"))
}

async fn restart(project: &Project, name: &Name) -> Result<Child> {
    if *name == Name::bus() {
        return bus::start(project, true).await;
    }
    spawn(project, name)
}

/// A place for one service, whether or not a process fills it just now.
struct Post {
    child: Option<Child>,
    since: Instant,
    pause: Duration,
    failure: Option<String>,
}

impl Post {
    fn new(child: Option<Child>) -> Post {
        Post {
            child,
            since: Instant::now(),
            pause: Duration::ZERO,
            failure: None,
        }
    }

    async fn tend(&mut self, project: &Project, name: &Name) {
        let age = self.since.elapsed();
        match self.child.as_mut().map(Child::try_wait) {
            Some(Ok(None) | Err(_)) if age >= HEALTHY_AFTER => {
                (self.pause, self.failure) = (Duration::ZERO, None)
            }
            Some(Ok(None) | Err(_)) => {}
            Some(Ok(Some(status))) => {
                tracing::warn!("the {name} ended ({status}); restarting it");
                let refused = status.code() == Some(1);
                self.vacate(refused.then(|| last_words(project.state(), &name.to_string())));
            }
            None if age < self.pause => {}
            None => match restart(project, name).await {
                Ok(child) => (self.child, self.since) = (Some(child), Instant::now()),
                Err(error) => {
                    tracing::warn!("{error:#}");
                    self.vacate(Some(format!("{error:#}")));
                }
            },
        }
    }

    fn vacate(&mut self, failure: Option<String>) {
        let longest = match failure {
            Some(_) => PAUSE_MAX_AFTER_REFUSAL,
            None => PAUSE_MAX,
        };
        let pause = (self.pause * 2).clamp(PAUSE_MIN, longest);
        *self = Post {
            pause,
            failure,
            ..Post::new(None)
        };
    }
}

/// Wakes it too, in case it is frozen.
pub(crate) fn ask_to_end(pid: u32) {
    for signal in [Signal::SIGTERM, Signal::SIGCONT] {
        let _ = kill(Pid::from_raw(pid.cast_signed()), signal);
    }
}

pub(super) struct Children {
    project: Project,
    posts: BTreeMap<Name, Post>,
    /// Told to end, and when their grace runs out.
    leaving: Vec<(Child, Instant)>,
}

impl Children {
    pub(super) fn new(project: Project) -> Self {
        Self {
            project,
            posts: BTreeMap::new(),
            leaving: Vec::new(),
        }
    }

    pub(super) fn adopt(&mut self, name: Name, child: Child) {
        self.posts.insert(name, Post::new(Some(child)));
    }

    /// Starts what is wanted and not running, and ends what is running and not wanted.
    pub(super) async fn converge(&mut self, wanted: &[Name]) {
        self.dismiss_all_but(wanted);
        for name in wanted {
            self.posts
                .entry(name.clone())
                .or_insert_with(|| Post::new(None))
                .tend(&self.project, name)
                .await;
        }
        self.leaving.retain_mut(|(child, deadline)| {
            if Instant::now() >= *deadline {
                let _ = child.start_kill();
            }
            matches!(child.try_wait(), Ok(None))
        });
    }

    fn dismiss_all_but(&mut self, kept: &[Name]) {
        let dismissed = self.posts.extract_if(.., |name, _| !kept.contains(name));
        for child in dismissed.filter_map(|(_, post)| post.child) {
            if let Some(pid) = child.id() {
                ask_to_end(pid);
            }
            self.leaving.push((child, Instant::now() + STOP_GRACE));
        }
    }

    /// Roles go first, since they hand their cards back to the board over the bus.
    pub(super) async fn stop_all(&mut self) {
        for kept in [&[Name::bus(), Name::board()][..], &[]] {
            self.dismiss_all_but(kept);
            for (mut child, deadline) in self.leaving.drain(..) {
                if timeout_at(deadline, child.wait()).await.is_err() {
                    let _ = child.kill().await;
                }
            }
        }
    }

    /// Lets in the machines that have been invited, and cuts off those that have been revoked.
    pub(super) fn update_gate(&self) {
        let gate = self.posts.get(&Name::gate());
        if let Some(pid) = gate.and_then(|post| post.child.as_ref()?.id())
            && let Err(error) = gate::configure(&self.project, Some(pid))
        {
            tracing::warn!("{error:#}");
        }
    }

    pub(super) fn rotate_logs(&self) {
        for name in self.posts.keys() {
            rotate(self.project.state(), &name.to_string());
        }
    }

    pub(super) fn endpoint(&self) -> Endpoint {
        let running = self.posts.iter().filter_map(|(name, post)| {
            Some(Running {
                role: name.role.clone(),
                slot: name.slot,
                pid: post.child.as_ref()?.id()?,
            })
        });
        Endpoint {
            supervisor_pid: std::process::id(),
            services: running.collect(),
            leaving: self.leaving.len(),
            failure: [Name::bus(), Name::board()]
                .iter()
                .find_map(|name| self.posts.get(name)?.failure.clone()),
            variables: super::variables(&self.project.config()),
        }
    }
}
