//! Measuring the critic.

use std::time::Duration;

use serde::Deserialize;

use super::table::{HOUR, table};

table!(CalibrationConfig {
    /// How often a charter does it. 0 is never.
    #[serde(with = "humantime_serde")]
    every: Duration = 7 * 24 * HOUR,
});
