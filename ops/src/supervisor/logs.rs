//! Each service's standard error goes to a file of its own.

use std::{
    fs::{self, File},
    path::PathBuf,
};

use anyhow::Result;
use project::State;

const LOG_BYTES_MAX: u64 = 8 * 1024 * 1024;

fn path(state: &State, name: &str) -> PathBuf {
    state.logs().join(format!("{name}.log"))
}

pub(crate) fn open_log(state: &State, name: &str) -> Result<File> {
    rotate(state, name);
    Ok(File::options()
        .create(true)
        .append(true)
        .open(path(state, name))?)
}

/// Sets a large log aside, over the one before it. Its writer keeps the file open, so it is
/// copied and emptied.
pub(super) fn rotate(state: &State, name: &str) {
    let path = path(state, name);
    if path.metadata().is_ok_and(|log| log.len() > LOG_BYTES_MAX) {
        // On a full disk the copy fails, and emptying the log helps all the more.
        let _ = fs::copy(&path, path.with_extension("log.1"));
        let _ = File::create(&path);
    }
}

/// The error that a program ended with.
pub(crate) fn last_words(state: &State, name: &str) -> String {
    let path = path(state, name);
    let log = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
    match log
        .lines()
        .rev()
        .take(5)
        .find_map(|line| line.strip_prefix("error: "))
    {
        Some(error) => error.to_owned(),
        None => format!("the {name} failed to start; see {}", path.display()),
    }
}
