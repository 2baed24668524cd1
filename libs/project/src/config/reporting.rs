//! Where and when the owner is told.

use std::time::Duration;

use serde::Deserialize;

use super::table::{HOUR, MINUTE, table};

table!(TelegramConfig {
    api_url: String = "https://api.telegram.org".to_owned(),
    chat_id: Option<i64> = None,
    owner_id: Option<i64> = None,
});

table!(DigestConfig {
    at: String = "07:45".to_owned(),
    time_zone: Option<String> = None,
    watchdog: WatchdogConfig = WatchdogConfig::default(),
});

table!(WatchdogConfig {
    #[serde(with = "humantime_serde")]
    every: Duration = 30 * MINUTE,
    #[serde(with = "humantime_serde")]
    idle_after: Duration = 6 * HOUR,
});

impl DigestConfig {
    /// The hour and minute of `at`.
    pub fn time(&self) -> Option<(i8, i8)> {
        let (hour, minute) = self.at.split_once(':')?;
        let (hour, minute) = (hour.parse().ok()?, minute.parse().ok()?);
        ((0..24).contains(&hour) && (0..60).contains(&minute)).then_some((hour, minute))
    }

    pub(super) fn check(&self, telegram: &TelegramConfig) -> Result<(), String> {
        if self.time().is_none() {
            return Err(format!(
                "digest.at is {:?}; write a time of day like \"07:45\"",
                self.at
            ));
        }
        if let Some(zone) = &self.time_zone
            && jiff::tz::TimeZone::get(zone).is_err()
        {
            return Err(format!(
                "digest.time_zone {zone:?} is unknown; write it like \"Europe/London\""
            ));
        }
        if self.watchdog.every < Duration::from_secs(1) {
            return Err("digest.watchdog.every must be 1s or more".to_owned());
        }
        if !url::Url::parse(&telegram.api_url)
            .is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        {
            return Err(
                "telegram.api_url is no web address; write it like \"https://api.telegram.org\""
                    .to_owned(),
            );
        }
        Ok(())
    }
}
