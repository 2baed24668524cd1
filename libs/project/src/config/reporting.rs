//! Where and when the owner is told.

use serde::Deserialize;

use super::table;

table!(TelegramConfig {
    api_url: String = "https://api.telegram.org".to_owned(),
    chat_id: Option<i64> = None,
    owner_id: Option<i64> = None,
});

table!(DigestConfig {
    at: String = "07:45".to_owned(),
    time_zone: Option<String> = None,
});

impl super::Config {
    pub(super) fn check_reporting(&self) -> Result<(), String> {
        Ok(())
    }
}
