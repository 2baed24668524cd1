//! A project that exists for one command.

use std::path::{Path, PathBuf};

use anyhow::Result;
use project::{CONFIG_FILE, Project, write_atomically};
use repo::Store;

/// Dropping it removes all of it, unless it is kept.
pub(crate) struct Throwaway {
    pub(crate) project: Project,
    pub(crate) is_kept: bool,
    folder: PathBuf,
}

impl Throwaway {
    /// Under `name` in the owner's state folder. Its commands cannot see the `secret` folders.
    pub(crate) async fn new(owners: &Project, name: &str, secret: &[&Path]) -> Result<Throwaway> {
        let folder = owners.state().path().join(name);
        Ok(Throwaway {
            project: owners.throwaway(&folder, secret).await?,
            is_kept: false,
            folder,
        })
    }
}

impl Drop for Throwaway {
    fn drop(&mut self) {
        if !self.is_kept
            && let Err(error) = repo::remove_tree(&self.folder)
        {
            warn!("{error:#}");
        }
    }
}

pub(crate) fn configure(project: &Project, config: &str) -> Result<()> {
    write_atomically(&project.root().join(CONFIG_FILE), config.as_bytes())
}

/// Gives a new repository the commit that `make` lays over its empty one, and returns that.
pub(crate) async fn fill(
    project: &Project,
    make: impl AsyncFnOnce(&Store, &str) -> Result<String>,
) -> Result<String> {
    let (repo, store) = (project.repo(), project.store().await?);
    let empty = repo.head().await?;
    repo.copy_to(&store, &empty.commit).await?;
    let commit = make(&store, &empty.commit).await?;
    let branch = empty.branch.unwrap_or_default();
    store.move_branch(&branch, None, &commit).await?;
    repo.copy_from(&store, &branch).await?;
    Ok(commit)
}
