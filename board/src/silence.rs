//! How long each claim has been silent, on a clock that runs only while the board is awake.
//!
//! It is kept in memory on purpose: a board that was down gives every claim a fresh start, and
//! a heartbeat costs no disk write.

use std::{collections::HashMap, time::Duration};

#[derive(Default)]
pub(crate) struct Silence {
    by_token: HashMap<u64, Duration>,
}

impl Silence {
    pub(crate) fn hear(&mut self, token: u64) {
        self.by_token.insert(token, Duration::ZERO);
    }

    /// Lets time pass for the live claims, and forgets the rest.
    pub(crate) fn advance(&mut self, live: impl Iterator<Item = u64>, awake: Duration) {
        self.by_token = live.map(|token| (token, self.of(token) + awake)).collect();
    }

    pub(crate) fn of(&self, token: u64) -> Duration {
        self.by_token.get(&token).copied().unwrap_or_default()
    }
}
