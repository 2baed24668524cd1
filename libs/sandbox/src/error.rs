use std::io;
use std::path::{Path, PathBuf};

use crate::Backend;

/// The sandbox itself failed. A command that fails is an [`Output`](crate::Output).
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "bubblewrap is not installed: install the `bubblewrap` package, or set `sandbox.backend = \"none\"` to run commands unconfined"
    )]
    BubblewrapMissing,
    #[error("the sandbox did not start ({cause}): {}", remedy(*backend, cause))]
    Start { backend: Backend, cause: String },
    #[error("the sandbox cannot use {path} ({cause}): check that it exists and is yours")]
    Folder { path: PathBuf, cause: io::Error },
    #[error(
        "{name:?} cannot be an environment variable (a bad name, or a NUL byte in its value): correct `sandbox.env_passthrough`"
    )]
    Variable { name: String },
    #[error("the sandbox broke ({0}): check free space, open files and the worktree's permissions")]
    Broken(io::Error),
}

impl Error {
    pub(crate) fn folder(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self::Folder { path, cause }
    }
}

fn remedy(backend: Backend, cause: &str) -> &'static str {
    let namespace_refusals = ["namespace", "uid map", "RTM_NEWADDR", "not permitted"];
    match backend {
        Backend::Bubblewrap if namespace_refusals.iter().any(|it| cause.contains(it)) => {
            "allow user namespaces (on Ubuntu, give bwrap an AppArmor profile or run `sysctl kernel.apparmor_restrict_unprivileged_userns=0`), or set `sandbox.backend = \"none\"`"
        }
        Backend::Bubblewrap => {
            "check the paths in `sandbox.read` and that bubblewrap is 0.8 or later, or set `sandbox.backend = \"none\"`"
        }
        Backend::Seatbelt => {
            "Seatbelt needs macOS and cannot run inside another sandbox; start pushloop outside it, or set `sandbox.backend = \"none\"`"
        }
        Backend::None => "check that /bin/sh works",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_namespace_names_apparmor() {
        let error = Error::Start {
            backend: Backend::Bubblewrap,
            cause: "bwrap: setting up uid map: Permission denied".to_owned(),
        };
        assert!(error.to_string().contains("AppArmor"), "{error}");
    }
}
