//! What the owner configures. Whatever is `None` is discovered or defaulted.

use std::fmt;
use std::time::Duration;

use serde_json::{Map, Value};

#[derive(Clone, PartialEq)]
pub struct Settings {
    /// The OpenAI-style base, such as `http://127.0.0.1:11434/v1`. A bare origin gains `/v1`.
    pub url: String,
    pub name: Option<String>,
    pub api_key: Option<String>,
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    /// How long a reply may go without growing, the wait for its first token included.
    pub silence_timeout: Duration,
    pub vision: Option<bool>,
    pub temperature: Option<f32>,
    pub reasoning_effort: Option<String>,
    pub max_thinking_tokens: Option<u32>,
    pub keep_alive: Option<String>,
    /// Merged into every request.
    pub extra: Map<String, Value>,
}

impl Settings {
    pub(crate) fn is_hosted(&self) -> bool {
        self.url.starts_with("https:") && self.api_key.is_some()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            url: "http://127.0.0.1:11434/v1".to_owned(),
            name: None,
            api_key: None,
            context_tokens: None,
            max_output_tokens: None,
            silence_timeout: Duration::from_secs(20 * 60),
            vision: None,
            temperature: None,
            reasoning_effort: None,
            max_thinking_tokens: None,
            keep_alive: None,
            extra: Map::new(),
        }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Settings")
            .field("url", &self.url)
            .field("name", &self.name)
            .field("api_key", &self.api_key.as_ref().map(|_| "***"))
            .field("context_tokens", &self.context_tokens)
            .field("max_output_tokens", &self.max_output_tokens)
            .field("silence_timeout", &self.silence_timeout)
            .field("vision", &self.vision)
            .field("temperature", &self.temperature)
            .finish_non_exhaustive()
    }
}
