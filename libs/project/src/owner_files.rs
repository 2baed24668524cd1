//! The files that the owner edits while pushloop runs.
//!
//! A branch switch takes a file away, and an editor empties it before it writes. Neither may loosen
//! a limit, so a file that is missing or blank is stood in for by its last good copy.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow};

use crate::{CONFIG_FILE, Config, write_atomically};

pub const RUBRIC_FILE: &str = "RUBRIC.md";
const CONFIG_COPY: &str = "last-good.toml";
const RUBRIC_COPY: &str = "last-good-rubric.md";

pub(crate) struct OwnerFiles {
    root: PathBuf,
    copies: Option<PathBuf>,
    seen: Mutex<Option<Seen>>,
}

struct Seen {
    /// The config file's text, or why it could not be read.
    reading: Result<Option<String>, String>,
    in_force: Option<Arc<Config>>,
}

/// `None` if the file is missing or blank.
fn content(path: &Path) -> Result<Option<String>> {
    Ok(read(path)?.filter(|text| !text.trim().is_empty()))
}

fn read(path: &Path) -> Result<Option<String>> {
    let name = path.file_name().unwrap_or_default().display();
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read
            .map(Some)
            .context(format!("cannot read {name}; save it as UTF-8 text")),
    }
}

impl OwnerFiles {
    pub(crate) fn new(root: &Path, copies: Option<&Path>) -> OwnerFiles {
        OwnerFiles {
            root: root.to_owned(),
            copies: copies.map(Path::to_owned),
            seen: Mutex::default(),
        }
    }

    pub(crate) fn read(&self, name: &str) -> Result<Option<String>> {
        read(&self.root.join(name))
    }

    fn copy(&self, name: &str) -> Result<Option<String>> {
        self.copies
            .as_ref()
            .map_or(Ok(None), |it| content(&it.join(name)))
    }

    /// On a full disk the file itself must still count, so a failure here is only logged.
    fn keep_copy(&self, name: &str, text: &str) {
        if let Some(folder) = &self.copies
            && self.copy(name).ok().flatten().as_deref() != Some(text)
            && let Err(error) = write_atomically(&folder.join(name), text.as_bytes())
        {
            tracing::warn!("{error:#}");
        }
    }

    pub(crate) fn rubric(&self) -> Result<Option<String>> {
        let Some(text) = content(&self.root.join(RUBRIC_FILE))? else {
            return self.copy(RUBRIC_COPY);
        };
        self.keep_copy(RUBRIC_COPY, &text);
        Ok(Some(text))
    }

    fn config_file(&self) -> Result<Option<String>> {
        content(&self.root.join(CONFIG_FILE))
    }

    pub(crate) fn config_text(&self) -> Result<String> {
        match self.config_file()? {
            Some(text) => Ok(text),
            None => Ok(self.copy(CONFIG_COPY)?.unwrap_or_default()),
        }
    }

    pub(crate) fn check_config(&self) -> Result<Config> {
        match self.config_file()? {
            Some(text) => self.adopt(&text),
            None => Ok(self.last_good_config()?.unwrap_or_default()),
        }
    }

    fn adopt(&self, text: &str) -> Result<Config> {
        Config::parse(text).inspect(|_| self.keep_copy(CONFIG_COPY, text))
    }

    fn last_good_config(&self) -> Result<Option<Config>> {
        let parsed = self
            .copy(CONFIG_COPY)
            .and_then(|copy| copy.as_deref().map(Config::parse).transpose());
        parsed.context("the last good config is damaged; write pushloop.toml anew")
    }

    pub(crate) fn config_notice(&self) -> Option<String> {
        let is_stood_in_for = matches!(
            (self.config_file(), self.copy(CONFIG_COPY)),
            (Ok(None), Ok(Some(_)))
        );
        is_stood_in_for.then(|| {
            format!(
                "{CONFIG_FILE} is missing or empty, so its last good version stays in force; \
             for the defaults, save it with only a comment in it"
            )
        })
    }

    /// `None` if the file cannot be used and no good version is known.
    pub(crate) fn config(&self) -> Option<Arc<Config>> {
        let reading = self.config_file().map_err(|error| format!("{error:#}"));
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(seen) = seen.as_ref().filter(|seen| seen.reading == reading) {
            return seen.in_force.clone();
        }
        let before = seen.take().and_then(|seen| seen.in_force);
        let fresh = match &reading {
            Ok(Some(text)) => self.adopt(text).map(Some),
            Ok(None) => self.last_good_config(),
            Err(why) => Err(anyhow!("{why}")),
        };
        let in_force = match fresh {
            Ok(Some(config)) => Some(Arc::new(config)),
            Ok(None) => Some(before.unwrap_or_default()),
            Err(error) => {
                tracing::warn!("{error:#} (the last good config stays in force)");
                let saved = self.last_good_config().ok().flatten();
                saved.map(Arc::new).or(before)
            }
        };
        *seen = Some(Seen {
            reading,
            in_force: in_force.clone(),
        });
        in_force
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_with_no_good_version_gives_no_config_and_a_comment_gives_the_defaults() {
        let folder = tempfile::tempdir().unwrap();
        let network_after = |text: &str| {
            fs::write(folder.path().join(CONFIG_FILE), text).unwrap();
            let files = OwnerFiles::new(folder.path(), Some(folder.path()));
            files.config().map(|config| config.sandbox.network)
        };
        assert_eq!(network_after("sandbox.network = flase"), None);
        assert_eq!(network_after("sandbox.network = false"), Some(false));
        assert_eq!(network_after("sandbox.network = flase"), Some(false));
        assert_eq!(network_after("\n"), Some(false));
        assert_eq!(network_after("# defaults"), Some(true));
        fs::write(folder.path().join(CONFIG_COPY), "sandbox.netw").unwrap();
        assert_eq!(network_after(""), None);
    }
}
