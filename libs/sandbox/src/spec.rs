use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use secrets::Masker;

use crate::Backend;

/// What commands may see and do. Every path is the same inside the sandbox as outside.
#[derive(Clone)]
pub struct Spec {
    pub backend: Backend,
    /// Where commands start. Writable, but for its `.git`.
    pub worktree: PathBuf,
    /// `$HOME`, which keeps package caches from one sandbox to the next.
    pub home: PathBuf,
    /// `$TMPDIR`. The sandbox keeps its own pipes in a folder beside it.
    pub temp: PathBuf,
    /// Visible besides system folders and toolchains. A path that does not exist is skipped.
    pub read_only: Vec<PathBuf>,
    /// Invisible wherever they lie, but for the paths above and toolchains inside them.
    pub hidden: Vec<PathBuf>,
    pub network: bool,
    /// Added to the basic variables, and overrides them.
    pub env: Vec<(String, String)>,
    pub masker: Masker,
    pub timeout: Duration,
}

impl fmt::Debug for Spec {
    /// Leaves out `env`, which holds secrets.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Spec")
            .field("backend", &self.backend)
            .field("worktree", &self.worktree)
            .finish_non_exhaustive()
    }
}
