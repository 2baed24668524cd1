//! The private per-project folder, which no sandboxed command can see.

use std::{
    fs::{self, DirBuilder, File},
    os::unix::fs::{DirBuilderExt, MetadataExt},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use secrets::Vault;

/// macOS allows a socket's path 104 bytes, with its terminator.
const SOCKET_PATH_MAX: usize = 103;

/// Held by `pushloop calibrate` for as long as it waits for the critic.
pub const CALIBRATE_LOCK: &str = "calibrate";

#[derive(Clone, Debug)]
pub struct State {
    dir: PathBuf,
}

impl State {
    pub(crate) fn create(dir: &Path) -> Result<State> {
        for folder in ["bus", "holds", "locks", "logs"] {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(dir.join(folder))?;
        }
        Ok(State {
            dir: dir.canonicalize()?,
        })
    }

    pub fn path(&self) -> &Path {
        &self.dir
    }

    /// The folder that holds every project's state.
    pub fn home(&self) -> &Path {
        self.dir.parent().unwrap_or(&self.dir)
    }

    pub fn database(&self) -> PathBuf {
        self.dir.join("board.db")
    }

    pub fn store(&self) -> PathBuf {
        self.dir.join("repo.git")
    }

    pub(crate) fn demands(&self) -> PathBuf {
        self.dir.join("holds")
    }

    pub fn backups(&self) -> PathBuf {
        self.dir.join("backups")
    }

    pub fn bus_config(&self) -> PathBuf {
        self.dir.join("bus/nats.conf")
    }

    pub fn lock(&self, name: &str) -> PathBuf {
        self.dir.join("locks").join(name)
    }

    pub fn is_locked(&self, name: &str) -> bool {
        // Shared, so that two who look do not mistake each other for a holder.
        File::open(self.lock(name)).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    /// The lock, for as long as the file is kept, or `None` if somebody has it.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let file = File::create(self.lock(name))?;
        Ok(file.try_lock().is_ok().then_some(file))
    }

    pub fn logs(&self) -> PathBuf {
        self.dir.join("logs")
    }

    /// The workspaces that exist, each with its slot: `critic-1` has `critic-1-scratch` too.
    pub fn workspaces(&self) -> Vec<(String, String)> {
        let entries = fs::read_dir(self.dir.join("slots"))
            .into_iter()
            .flatten()
            .flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let with_slot = |name: String| {
            let slot = name.split('-').take(2).collect::<Vec<_>>().join("-");
            (name, slot)
        };
        names.map(with_slot).collect()
    }

    /// A slot's worktree, home and temp folder are under this.
    pub fn workspace(&self, name: &str) -> PathBuf {
        self.dir.join("slots").join(name)
    }

    /// The attempt whose files a workspace has, or 0.
    pub fn attempt_in(&self, name: &str) -> u64 {
        let marker = fs::read_to_string(self.workspace(name).join("attempt"));
        marker.ok().and_then(|id| id.parse().ok()).unwrap_or(0)
    }

    pub fn set_attempt_in(&self, name: &str, id: u64) -> Result<()> {
        Ok(fs::write(
            self.workspace(name).join("attempt"),
            id.to_string(),
        )?)
    }

    pub fn vault(&self) -> Vault {
        Vault::new(self.dir.join("secrets.json"))
    }

    /// Where the board answers gRPC: here if the path is short enough, else under `/tmp`.
    pub fn socket(&self) -> Result<PathBuf> {
        let near = self.dir.join("board.sock");
        if near.as_os_str().len() <= SOCKET_PATH_MAX {
            return Ok(near);
        }
        let user = nix::unistd::getuid().as_raw();
        let folder = PathBuf::from(format!("/tmp/pushloop-{user}"));
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)?;
        let found = folder.symlink_metadata()?;
        ensure!(
            found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0,
            "{} is not private to you; remove it, or set a shorter PUSHLOOP_HOME",
            folder.display()
        );
        let name = proto::blob_hash(self.dir.as_os_str().as_encoded_bytes());
        Ok(folder.join(format!("{}.sock", &name[..16])))
    }
}
