//! What is kept, and for how long.

use std::time::Duration;

use serde::Deserialize;

use super::table::{HOUR, table};

table!(BackupConfig {
    /// How many automatic backups to keep. 0 makes none.
    keep: u32 = 7,
    /// How often the automatic backup and clean-up are done.
    #[serde(with = "humantime_serde")]
    every: Duration = 24 * HOUR,
    /// How long events, and the transcripts of finished cards outside runs, are kept.
    #[serde(with = "humantime_serde")]
    history: Duration = 30 * 24 * HOUR,
});
