//! How `pushloop status` learns where the page is.

use std::fs::File;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{State, write_atomically};

const ADDRESS_FILE: &str = "reporter/page.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageAddress {
    /// With the token.
    Url(String),
    /// Why there is no page.
    Trouble(String),
}

impl PageAddress {
    /// It stands for as long as the file is kept, and its process lives.
    pub fn announce(&self, state: &State) -> Result<File> {
        let path = state.path().join(ADDRESS_FILE);
        write_atomically(&path, &serde_json::to_vec(self)?)?;
        let file = File::open(path)?;
        file.lock()?;
        Ok(file)
    }

    /// What a live reporter has announced.
    pub fn read(state: &State) -> Option<PageAddress> {
        let file = File::open(state.path().join(ADDRESS_FILE)).ok()?;
        file.try_lock_shared().err()?;
        serde_json::from_reader(file).ok()
    }
}
