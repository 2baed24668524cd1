//! How `pushloop status` learns where the page is.

use std::fs::{self, File};

use anyhow::Result;
use project::{State, write_atomically};
use serde::{Deserialize, Serialize};

use crate::records;

const ADDRESS_FILE: &str = "page.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageAddress {
    /// With the token.
    Url(String),
    /// Why there is no page.
    Trouble(String),
}

/// Stands until it is dropped or its process dies.
pub struct Announcement {
    _locked: File,
}

impl PageAddress {
    pub fn announce(&self, state: &State) -> Result<Announcement> {
        let path = records::path(state, ADDRESS_FILE);
        write_atomically(&path, &serde_json::to_vec(self)?)?;
        let file = File::open(path)?;
        file.lock()?;
        Ok(Announcement { _locked: file })
    }

    /// What a live reporter has announced.
    pub fn read(state: &State) -> Option<PageAddress> {
        let file = File::open(records::path(state, ADDRESS_FILE)).ok()?;
        file.try_lock_shared().err()?;
        serde_json::from_reader(file).ok()
    }
}

/// Made on first use and kept, so that an open page outlives a restart.
pub fn page_token(state: &State) -> Result<String> {
    let path = records::path(state, "page-token");
    let kept = fs::read_to_string(&path).unwrap_or_default();
    if !kept.trim().is_empty() {
        return Ok(kept.trim().to_owned());
    }
    let token = proto::random_hex(24);
    write_atomically(&path, token.as_bytes())?;
    Ok(token)
}
