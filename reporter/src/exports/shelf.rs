//! Puts an export in the checkout, unless a file of the owner's is in its place.

use std::{collections::HashMap, fs, io::ErrorKind};

use anyhow::Result;
use project::{Project, write_export};

/// Opens each Markdown export. A Markdown file without it is the owner's.
const MARK: &str = "<!-- Written by pushloop from its board. Edits are overwritten. -->\n";

pub(super) struct Shelf {
    project: Project,
    /// The version that each path was last offered in.
    versions: HashMap<String, String>,
}

impl Shelf {
    pub(super) fn new(project: &Project) -> Shelf {
        Shelf {
            project: project.clone(),
            versions: HashMap::new(),
        }
    }

    /// Whether the file is gone, or was made from another version of its source.
    pub(super) fn lacks(&self, path: &str, version: &str) -> bool {
        let is_current = self.versions.get(path).is_some_and(|had| had == version);
        !is_current || !self.project.root().join(path).exists()
    }

    pub(super) async fn put(&mut self, path: &str, version: &str, text: &str) -> Result<()> {
        let file = self.project.root().join(path);
        let mark = if path.ends_with(".md") { MARK } else { "" };
        let lacks_mark = match fs::read(&file) {
            Ok(old) => !old.starts_with(mark.as_bytes()),
            Err(error) => error.kind() != ErrorKind::NotFound,
        };
        let is_owners = lacks_mark || self.project.repo().tracks(path).await?;
        if !is_owners {
            let text = self.project.masker().mask(text);
            write_export(&file, format!("{mark}{text}").as_bytes())?;
        } else if !self.versions.contains_key(path) {
            tracing::warn!("{path} is your own file, so it is not exported; move it to get ours");
        }
        self.versions.insert(path.to_owned(), version.to_owned());
        Ok(())
    }
}
