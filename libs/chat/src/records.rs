//! What the chat keeps on disk. It is not on the board, because the watchdog and `/stop`
//! must work while the board is down.

use std::{
    fs::{self, File},
    io::ErrorKind,
    path::PathBuf,
};

use anyhow::{Context, Result};
use project::{State, write_atomically};
use serde::{Serialize, de::DeserializeOwned};

fn path(state: &State, name: &str) -> PathBuf {
    state.path().join("reporter").join(name)
}

/// A value that is kept as one JSON file in the state folder.
pub trait Record: Clone + Default + PartialEq + Serialize + DeserializeOwned {
    const FILE: &str;

    fn read(state: &State) -> Result<Self> {
        let path = path(state, Self::FILE);
        let read = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        read.with_context(|| format!("cannot read {}; remove it to start afresh", path.display()))
    }

    /// The whole change is on disk before this returns, or none of it is.
    fn change<T>(state: &State, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let lock = File::create(state.lock(Self::FILE))?;
        lock.lock()?;
        let before = Self::read(state)?;
        let mut record = before.clone();
        let outcome = change(&mut record);
        if record != before {
            write_atomically(&path(state, Self::FILE), &serde_json::to_vec(&record)?)?;
        }
        Ok(outcome)
    }
}
