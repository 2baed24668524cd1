//! A project that exists for one command, inside another's state folder.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::Result;
use repo::OwnerRepo;

use crate::{Project, write_atomically};

const OUTER_FILE: &str = "outer-folders.json";

impl Project {
    /// An empty repository with a board of its own, all under `folder`.
    pub async fn throwaway(&self, folder: &Path) -> Result<Project> {
        let root = folder.join("project");
        repo::remove_tree(folder)?;
        fs::create_dir_all(&root)?;
        OwnerRepo::create(&root, "unused").await?;
        let inner = Project::open_in(&root, folder).await?;
        let outer = serde_json::to_vec(&self.private_folders()?)?;
        write_atomically(&inner.state().path().join(OUTER_FILE), &outer)?;
        Ok(inner)
    }

    /// What no command may see. A throwaway project keeps its outer one's secrets too.
    pub fn private_folders(&self) -> Result<Vec<PathBuf>> {
        let mut folders = match fs::read(self.state().path().join(OUTER_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => serde_json::from_slice(&read?)?,
        };
        folders.extend([self.state().home().to_owned(), self.root().to_owned()]);
        Ok(folders)
    }
}
