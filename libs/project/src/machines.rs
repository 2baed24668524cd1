//! The first host's record of the machines that it has invited.

use std::{fs, io::ErrorKind, path::PathBuf, time::SystemTime};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{State, write_atomically};

const NAME_BYTES_MAX: usize = 32;
const CREDENTIAL_FILE: &str = "credential.json";

/// It has no `Debug`, which keeps the password out of logs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub name: String,
    /// Its user on the bus. A name can be given out again; an id never is.
    pub id: String,
    pub password: String,
}

/// Safe in a subject, a path and a server's config.
fn is_plain(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    !name.is_empty() && name.bytes().all(allowed)
}

impl State {
    fn machines_folder(&self) -> PathBuf {
        self.path().join("machines")
    }

    /// It stays true after the last is revoked, so that one can still be told.
    pub fn has_invited_machines(&self) -> bool {
        self.machines_folder().exists()
    }

    /// A file about the machine, which goes when that is revoked.
    pub fn machine_file(&self, machine: &Machine, name: &str) -> PathBuf {
        self.machines_folder().join(&machine.id).join(name)
    }

    /// `None` if there is none, or it has been revoked.
    pub fn machine(&self, id: &str) -> Result<Option<Machine>> {
        if !is_plain(id) {
            return Ok(None);
        }
        let path = self.machines_folder().join(id).join(CREDENTIAL_FILE);
        match fs::read(&path) {
            Ok(text) => Ok(serde_json::from_slice(&text).ok()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// By name.
    pub fn machines(&self) -> Result<Vec<Machine>> {
        let mut machines = Vec::new();
        for entry in fs::read_dir(self.machines_folder()).into_iter().flatten() {
            machines.extend(self.machine(&entry?.file_name().to_string_lossy())?);
        }
        machines.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(machines)
    }

    pub fn add_machine(&self, name: &str) -> Result<Machine> {
        ensure!(
            is_plain(name) && name.len() <= NAME_BYTES_MAX,
            "a machine's name is up to {NAME_BYTES_MAX} letters, digits, `-` and `_`; use one like gpu-box"
        );
        let lock = fs::File::create(self.lock("machines"))?;
        lock.lock()?;
        ensure!(
            self.machines()?.iter().all(|other| other.name != name),
            "{name} is invited already; choose another name, or run `pushloop machine revoke {name}` first"
        );
        let machine = Machine {
            name: name.to_owned(),
            id: format!("{name}-{}", proto::random_hex(4)),
            password: proto::random_hex(24),
        };
        let path = self.machine_file(&machine, CREDENTIAL_FILE);
        write_atomically(&path, &serde_json::to_vec(&machine)?)?;
        Ok(machine)
    }

    pub fn remove_machine(&self, machine: &Machine) -> Result<()> {
        let folder = self.machines_folder().join(&machine.id);
        fs::remove_file(folder.join(CREDENTIAL_FILE))?;
        // A power cut must not bring it back.
        fs::File::open(&folder)?.sync_all()?;
        // The relay may be writing there, and what is left gives no right.
        let _ = fs::remove_dir_all(folder);
        Ok(())
    }

    pub fn note_seen(&self, machine: &Machine) {
        let _ = fs::write(self.machine_file(machine, "seen"), "");
    }

    pub fn last_seen(&self, machine: &Machine) -> Option<SystemTime> {
        let seen = self.machine_file(machine, "seen").metadata();
        seen.and_then(|file| file.modified()).ok()
    }
}
