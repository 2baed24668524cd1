//! SQLite writes beside a database in WAL mode even to read it, so it only ever sees a copy.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    thread,
    time::{Duration, SystemTime},
};

use anyhow::{Result, anyhow, bail, ensure};

/// The database, and the logs that hold its last writes or undo a broken one.
const SUFFIXES: [&str; 3] = ["", "-wal", "-journal"];
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(100);
const WHERE_IT_IS: &str = "Hermes keeps its board in ~/.hermes/kanban.db";

/// Copies the database into `folder` at a moment when nobody writes to it.
pub(super) fn copy(database: &Path, folder: &Path) -> Result<PathBuf> {
    // The logs are beside the file that a link leads to.
    let database = database
        .canonicalize()
        .map_err(|error| anyhow!("{error}; {WHERE_IT_IS}"))?;
    ensure!(database.is_file(), "it is not a file; {WHERE_IT_IS}");
    let sources = SUFFIXES.map(|suffix| suffixed(&database, suffix));
    for attempt in 0..TRIES {
        let copy = folder.join(attempt.to_string());
        let before = sources.each_ref().map(|source| stamp(source));
        for (source, suffix) in sources.iter().zip(SUFFIXES) {
            copy_if_present(source, &suffixed(&copy, suffix))?;
        }
        if before == sources.each_ref().map(|source| stamp(source)) {
            return Ok(copy);
        }
        fs::remove_file(&copy)?;
        thread::sleep(PAUSE);
    }
    bail!("it is being written without a pause; stop Hermes and try again")
}

fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}

/// Not `fs::copy`, which would make the copy of a read-only file read-only too.
fn copy_if_present(from: &Path, to: &Path) -> io::Result<()> {
    match File::open(from) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        source => io::copy(&mut source?, &mut File::create(to)?).map(drop),
    }
}
