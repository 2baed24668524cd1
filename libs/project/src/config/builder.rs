//! The builder, and the outside agent that may do its cards.

use std::{
    collections::BTreeMap,
    path::{Component, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Deserializer, de::Error};

use super::{
    ModelConfig,
    table::{MINUTE, table},
};

table!(BuilderConfig {
    slots: u8 = 1,
    model: ModelConfig = ModelConfig::default(),
    /// A program and its arguments. Empty means pushloop's own loop.
    #[serde(deserialize_with = "words")]
    agent: Vec<String> = Vec::new(),
    agent_env: BTreeMap<String, String> = BTreeMap::new(),
    agent_secrets: Vec<String> = Vec::new(),
    /// Each place in the agent's home, and the owner's file or folder that is copied there.
    agent_files: BTreeMap<PathBuf, PathBuf> = BTreeMap::new(),
    #[serde(with = "humantime_serde")]
    agent_timeout: Duration = 30 * MINUTE,
});

impl BuilderConfig {
    pub fn has_agent(&self) -> bool {
        !self.agent.is_empty()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.agent.first().is_some_and(|it| it.trim().is_empty()) {
            return Err(
                r#"builder.agent must start with a program, as in ["hermes", "acp"]"#.into(),
            );
        }
        if self.agent_timeout < Duration::from_secs(1) {
            return Err("builder.agent_timeout must be 1s or more".to_owned());
        }
        for name in self.agent_env.keys().chain(&self.agent_secrets) {
            let is_word = name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '_');
            if !is_word || !name.starts_with(|it: char| !it.is_ascii_digit()) {
                return Err(format!(
                    "{name:?} in builder.agent_env or agent_secrets is not a variable's name"
                ));
            }
        }
        for place in self.agent_files.keys() {
            let below = place.strip_prefix("~").unwrap_or(place);
            let is_name = |part| matches!(part, Component::Normal(_));
            if below.as_os_str().is_empty() || !below.components().all(is_name) {
                return Err(format!(
                    "{place:?} in builder.agent_files must be a place in the agent's home, such as \
                     \"~/.hermes/config.yaml\""
                ));
            }
        }
        Ok(())
    }
}

/// A list, or one string as it would be typed in a shell.
fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a program and its arguments, such as [\"hermes\", \"acp\"]"
    )]
    enum Command {
        Line(String),
        Words(Vec<String>),
    }
    match Command::deserialize(deserializer)? {
        Command::Line(line) => shlex::split(&line).ok_or(D::Error::custom("a quote is not closed")),
        Command::Words(words) => Ok(words),
    }
}
