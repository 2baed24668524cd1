//! What is kept, and for how long.

use serde::Deserialize;

use super::table;

table!(BackupConfig { keep: u32 = 7 });
