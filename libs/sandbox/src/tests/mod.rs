//! Real commands in real sandboxes.

mod commands;
mod confinement;
mod lifetimes;
mod toolchains;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::owner::Owner;
use crate::{Backend, Sandbox, Spec};

/// Long enough that only a fault reaches it.
const PATIENCE: Duration = Duration::from_secs(120);

fn backends() -> [Backend; 2] {
    [Backend::native(), Backend::None]
}

/// An owner's checkout and a state folder, with spaces in their paths.
struct Project {
    root: tempfile::TempDir,
    spec: Spec,
}

impl Project {
    fn new(backend: Backend) -> Self {
        Self::under(&std::env::temp_dir(), backend)
    }

    fn under(parent: &Path, backend: Backend) -> Self {
        let root = tempfile::tempdir_in(parent).unwrap();
        let state = root.path().join("the state");
        let spec = Spec {
            backend,
            worktree: state.join("work tree"),
            home: state.join("slot/home"),
            temp: state.join("slot/temp"),
            read_only: vec![state.join("repo.git")],
            hidden: vec![root.path().join("checkout"), state],
            network: true,
            env: vec![("ROOT".to_owned(), root.path().display().to_string())],
            masker: secrets::Masker::default(),
            timeout: PATIENCE,
        };
        let project = Self { root, spec };
        project.write("checkout/file", "the owner's");
        project.write("the state/board.db", "the board");
        project.write("the state/repo.git/HEAD", "a branch");
        project.write("the state/work tree/.git", "gitdir: ../repo.git");
        project
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    fn write(&self, relative: &str, content: &str) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn sandbox(&self) -> Sandbox {
        Sandbox::new(self.spec.clone()).unwrap()
    }

    /// For a made-up owner, whose home is the folder `owner`.
    fn sandbox_with(&self, variables: &[(&str, &str)]) -> Sandbox {
        let mut owner = Owner::current();
        owner.home = Some(self.path("owner"));
        owner.variables.retain(|name, _| name == "PATH");
        for (name, value) in variables {
            owner.variables.insert(name.into(), value.into());
        }
        Sandbox::for_owner(self.spec.clone(), owner).unwrap()
    }
}

/// Returns what the command printed.
async fn succeeds(sandbox: &Sandbox, command: &str) -> String {
    let output = sandbox.run(command).await.unwrap();
    assert_eq!(output.exit_code, Some(0), "{command}: {}", output.text);
    output.text
}

async fn fails(sandbox: &Sandbox, command: &str) {
    let output = sandbox.run(command).await.unwrap();
    assert_eq!(output.exit_code, Some(1), "{command}: {}", output.text);
}
