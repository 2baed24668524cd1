//! A task's files as commits.

use anyhow::{Context, Result, ensure};
use repo::{Edit, Store};

use crate::{
    Task,
    task::{Change, Files},
};

impl Task {
    /// The repository that the run starts from, on top of an empty commit.
    pub async fn start(&self, store: &Store, empty: &str) -> Result<String> {
        self.repo.lay_over(store, empty).await
    }

    /// Commands can read the store, so this is never for one in which a run has yet to end.
    pub async fn with_hidden_tests(&self, store: &Store, commit: &str) -> Result<String> {
        self.hidden.lay_over(store, commit).await
    }

    /// The reference solution, if the task has one.
    pub async fn solved(&self, store: &Store, start: &str) -> Result<Option<String>> {
        let mut commit = None;
        for change in &self.solution {
            let before = commit.as_deref().unwrap_or(start);
            let edit = change.edit(store, before).await?;
            commit = Some(store.overlay(before, &[edit]).await?);
        }
        Ok(commit)
    }
}

impl Files {
    async fn lay_over(&self, store: &Store, commit: &str) -> Result<String> {
        match self {
            Files::Folder(folder) => store.overlay_folder(commit, folder).await,
            Files::Texts(texts) => {
                let edits = texts.iter().map(|(path, text)| write(path, text));
                store.overlay(commit, &Vec::from_iter(edits)).await
            }
        }
    }
}

impl Change {
    async fn edit(&self, store: &Store, commit: &str) -> Result<Edit> {
        let Change { path, old, new } = self;
        let Some(old) = old else {
            return Ok(write(path, new));
        };
        let bytes = store.read(commit, path).await?;
        let bytes =
            bytes.with_context(|| format!("`solution` names {path}, which `repo` lacks"))?;
        let text = String::from_utf8_lossy(&bytes);
        ensure!(
            text.contains(old),
            "`solution` replaces {old:?}, which is not in {path}"
        );
        Ok(write(path, &text.replace(old, new)))
    }
}

fn write(path: &str, text: &str) -> Edit {
    Edit::Write {
        path: path.to_owned(),
        content: text.into(),
    }
}
