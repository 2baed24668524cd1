//! Writes files so that no reader ever sees half of one.

use std::{
    fs::{self, Permissions},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::Path,
};

use anyhow::{Context, Result};

/// A private file that is whole even after a power cut.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    replace(path, 0o600, |file| {
        file.write_all(content)?;
        file.sync_data()
    })
}

/// A file for the owner, which can be made again from the board and so needs no sync.
pub fn write_export(path: &Path, content: &[u8]) -> Result<()> {
    replace(path, 0o666, |file| file.write_all(content))
}

fn replace(
    path: &Path,
    mode: u32,
    fill: impl FnOnce(&mut fs::File) -> std::io::Result<()>,
) -> Result<()> {
    let write = || -> Result<()> {
        let folder = path.parent().context("a file needs a folder")?;
        fs::create_dir_all(folder)?;
        let permissions = Permissions::from_mode(mode);
        let mut draft = tempfile::Builder::new()
            .permissions(permissions)
            .tempfile_in(folder)?;
        fill(draft.as_file_mut())?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
