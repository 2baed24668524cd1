//! The file that holds secrets by name.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::VALUE_BYTES_MIN;

/// No variant holds a value, or anything that could be one.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "a secret's name is letters, digits and `_`, and does not start with a digit: use one like API_TOKEN"
    )]
    BadName,
    #[error(
        "the value of {name} is too short to mask: use at least {VALUE_BYTES_MIN} characters, or an environment variable if it is no secret"
    )]
    TooShort { name: String },
    #[error("the value of {name} has a NUL byte, which no environment can hold: base64 it first")]
    NulByte { name: String },
    #[error("{path} is damaged at line {line}: repair it, or delete it and set the secrets again")]
    Damaged { path: PathBuf, line: usize },
    #[error("cannot use {path} ({cause}): check its permissions and the free space")]
    Io { path: PathBuf, cause: io::Error },
}

/// A JSON file that only its owner can read. Any number of processes may share it.
#[derive(Clone, Debug)]
pub struct Vault {
    path: PathBuf,
}

impl Vault {
    /// Touches nothing: the file appears with the first secret.
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn set(&self, name: &str, value: &str) -> Result<(), Error> {
        check(name, value)?;
        self.update(|secrets| {
            secrets.insert(name.to_owned(), value.to_owned());
        })
    }

    /// Returns whether there was such a secret.
    pub fn remove(&self, name: &str) -> Result<bool, Error> {
        self.update(|secrets| secrets.remove(name).is_some())
    }

    /// The stored names, sorted.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        Ok(self.all()?.into_keys().collect())
    }

    /// What is stored, without the environment.
    pub fn all(&self) -> Result<BTreeMap<String, String>, Error> {
        let bytes = match fs::read(&self.path) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
            Err(cause) => return Err(self.io_error(cause)),
        };
        // The parser's own message may quote a value.
        serde_json::from_slice(&bytes).map_err(|error| Error::Damaged {
            path: self.path.clone(),
            line: error.line(),
        })
    }

    /// The stored value, else the environment variable of that name.
    pub fn get(&self, name: &str) -> Result<Option<String>, Error> {
        let stored = self.all()?.remove(name);
        Ok(stored.or_else(|| std::env::var(name).ok()))
    }

    fn update<T>(
        &self,
        change: impl FnOnce(&mut BTreeMap<String, String>) -> T,
    ) -> Result<T, Error> {
        let _lock = self.lock().map_err(|cause| self.io_error(cause))?;
        let mut secrets = self.all()?;
        let outcome = change(&mut secrets);
        self.replace(&secrets)
            .map_err(|cause| self.io_error(cause))?;
        Ok(outcome)
    }

    /// The lock is a file of its own, because each write replaces the vault's.
    fn lock(&self) -> io::Result<File> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(self.folder())?;
        let lock = File::options()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(self.path.with_added_extension("lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    fn replace(&self, secrets: &BTreeMap<String, String>) -> io::Result<()> {
        // A temporary file is 0600 from its first byte.
        let mut draft = tempfile::NamedTempFile::new_in(self.folder())?;
        draft.write_all(&serde_json::to_vec_pretty(secrets)?)?;
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        File::open(self.folder())?.sync_all()
    }

    fn folder(&self) -> &Path {
        match self.path.parent() {
            Some(folder) if folder != Path::new("") => folder,
            _ => Path::new("."),
        }
    }

    fn io_error(&self, cause: io::Error) -> Error {
        let path = self.path.clone();
        Error::Io { path, cause }
    }
}

fn check(name: &str, value: &str) -> Result<(), Error> {
    let starts_well = name.starts_with(|c: char| !c.is_ascii_digit());
    if !starts_well || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(Error::BadName);
    }
    let name = name.to_owned();
    if value.trim().len() < VALUE_BYTES_MIN {
        return Err(Error::TooShort { name });
    }
    if value.contains('\0') {
        return Err(Error::NulByte { name });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn vault() -> (tempfile::TempDir, Vault) {
        let folder = tempfile::tempdir().unwrap();
        let vault = Vault::new(folder.path().join("state/secrets.json"));
        (folder, vault)
    }

    #[test]
    fn a_secret_is_stored_privately_until_removed() {
        let (_folder, vault) = vault();
        assert!(vault.names().unwrap().is_empty());
        let value = "first\nmade-up value";
        vault.set("MADE_UP", value).unwrap();
        assert_eq!(vault.names().unwrap(), ["MADE_UP"]);
        assert_eq!(vault.get("MADE_UP").unwrap().unwrap(), value);
        let mode = fs::metadata(&vault.path).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);

        assert!(vault.remove("MADE_UP").unwrap());
        assert!(!vault.remove("MADE_UP").unwrap());
        assert_eq!(vault.get("MADE_UP").unwrap(), None);
    }

    #[test]
    fn the_vault_comes_before_the_environment() {
        let (_folder, vault) = vault();
        assert_eq!(vault.get("PATH").unwrap(), std::env::var("PATH").ok());
        vault.set("PATH", "made-up-value").unwrap();
        assert_eq!(vault.get("PATH").unwrap().unwrap(), "made-up-value");
    }

    #[test]
    fn bad_names_and_values_are_refused() {
        let (_folder, vault) = vault();
        for name in ["", "1ST", "A B", "KEY=made-up-value", "É"] {
            let refusal = vault.set(name, "made-up-value");
            assert!(matches!(refusal, Err(Error::BadName)), "{name}");
        }
        let short = vault.set("KEY", "  1234567  ");
        assert!(matches!(short, Err(Error::TooShort { .. })));
        let nul = vault.set("KEY", "made-up\0value");
        assert!(matches!(nul, Err(Error::NulByte { .. })));
        assert!(!vault.path.exists());
    }

    #[test]
    fn concurrent_writers_lose_nothing() {
        let (_folder, vault) = vault();
        std::thread::scope(|scope| {
            for writer in 0..16 {
                let (vault, name) = (vault.clone(), format!("KEY_{writer}"));
                scope.spawn(move || vault.set(&name, "made-up-value").unwrap());
            }
        });
        assert_eq!(vault.names().unwrap().len(), 16);
    }

    #[test]
    fn a_damaged_file_is_neither_quoted_nor_overwritten() {
        let (_folder, vault) = vault();
        vault.set("KEY", "made-up-value").unwrap();
        fs::write(&vault.path, "\"made-up-value\"").unwrap();
        let error = vault.set("OTHER", "another-value").unwrap_err();
        assert!(!format!("{error} {error:?}").contains("made-up"));
        assert_eq!(fs::read(&vault.path).unwrap(), b"\"made-up-value\"");
    }
}
