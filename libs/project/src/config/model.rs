//! Which model a role uses, and the ladder above it.

use std::{num::NonZeroU32, time::Duration};

use proto::Role;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Config, MINUTE};

const DEFAULT_URL: &str = "http://127.0.0.1:11434/v1";
const HOSTED_CONCURRENCY: u32 = 8;
/// The keys of a request that pushloop must be the one to write.
const NOT_EXTRA: [&str; 4] = ["model", "messages", "tools", "stream"];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of keys")]
pub struct ModelConfig {
    url: Option<String>,
    pub name: Option<String>,
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    #[serde(with = "humantime_serde")]
    timeout: Option<Duration>,
    concurrency: Option<NonZeroU32>,
    pub vision: Option<bool>,
    pub temperature: Option<f32>,
    /// In the server's own words, such as `low`. `none` turns thinking off.
    pub reasoning_effort: Option<String>,
    pub max_thinking_tokens: Option<u32>,
    /// How long Ollama keeps the model loaded, in its own notation.
    pub keep_alive: Option<String>,
    /// Merged into every request.
    pub extra: Map<String, Value>,
    /// Whether the harness leads and the model only answers. By default, for a small model.
    pub guided: Option<bool>,
    /// The name of the secret that holds the API key.
    pub api_key_secret: Option<String>,
    pub price: Option<Price>,
    /// When to leave this model for the next one on the ladder.
    pub climb: Option<Climb>,
    ladder: Vec<ModelConfig>,
}

/// USD per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `input` and `output`")]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// For input that the server had cached. By default the same as other input.
    pub cached: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of keys")]
pub struct Climb {
    pub failures: u32,
    pub steps: Option<u32>,
    pub step_usd: Option<f64>,
}

impl Default for Climb {
    fn default() -> Self {
        Self {
            failures: 3,
            steps: None,
            step_usd: None,
        }
    }
}

impl ModelConfig {
    pub fn url(&self) -> &str {
        self.url.as_deref().unwrap_or(DEFAULT_URL)
    }

    /// How long the server may stay silent. A local model can read a long prompt for minutes.
    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(20 * MINUTE)
    }

    /// How many attempts may use the server at once. One that needs HTTPS and a key is hosted.
    pub fn concurrency(&self) -> u32 {
        let is_hosted = self.url().starts_with("https:") && self.api_key_secret.is_some();
        let default = if is_hosted { HOSTED_CONCURRENCY } else { 1 };
        self.concurrency.map_or(default, NonZeroU32::get)
    }

    /// This table with its gaps filled from `base`. Another server inherits nothing, so a key
    /// is never sent where it was not meant to go.
    fn over(&self, base: &ModelConfig) -> ModelConfig {
        if self.url.as_deref().is_some_and(|url| url != base.url()) {
            return self.clone();
        }
        let is_same_model = self.name.is_none() || self.name == base.name;
        let inherits_ladder = self.name.is_none() && self.ladder.is_empty();
        ModelConfig {
            url: base.url.clone(),
            name: self.name.clone().or_else(|| base.name.clone()),
            context_tokens: self.context_tokens.or(base.context_tokens),
            max_output_tokens: self.max_output_tokens.or(base.max_output_tokens),
            timeout: self.timeout.or(base.timeout),
            concurrency: self.concurrency.or(base.concurrency),
            vision: self.vision.or(base.vision),
            temperature: self.temperature.or(base.temperature),
            reasoning_effort: (self.reasoning_effort.clone()).or(base.reasoning_effort.clone()),
            max_thinking_tokens: self.max_thinking_tokens.or(base.max_thinking_tokens),
            keep_alive: self.keep_alive.clone().or(base.keep_alive.clone()),
            extra: (base.extra.clone().into_iter().chain(self.extra.clone())).collect(),
            guided: self.guided.or(base.guided.filter(|_| is_same_model)),
            api_key_secret: self
                .api_key_secret
                .clone()
                .or_else(|| base.api_key_secret.clone()),
            price: self.price.or(base.price),
            climb: self.climb.or(base.climb),
            ladder: if inherits_ladder {
                &base.ladder
            } else {
                &self.ladder
            }
            .clone(),
        }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if !url::Url::parse(self.url()).is_ok_and(|url| url.scheme().starts_with("http")) {
            return Err(format!(
                "the model's url `{}` is not a web address; write it like {DEFAULT_URL}",
                self.url()
            ));
        }
        let mut prices = self
            .price
            .iter()
            .flat_map(|price| [price.input, price.output, price.cached.unwrap_or(0.0)]);
        if !prices.all(|usd| usd.is_finite() && usd >= 0.0) {
            return Err("a model's `price` must be amounts of 0 or more".to_owned());
        }
        if let Some(key) = NOT_EXTRA.iter().find(|key| self.extra.contains_key(**key)) {
            return Err(format!(
                "`extra` cannot set `{key}`, which pushloop writes; remove it"
            ));
        }
        Ok(())
    }
}

impl Config {
    /// The role's models, cheapest first. There is always one.
    pub fn ladder(&self, role: Role) -> Vec<ModelConfig> {
        let own = match role {
            Role::Builder => &self.builder.model,
            Role::Critic => &self.critic.model,
            _ => &self.driver.model,
        };
        let first = own.over(&self.model);
        let mut rungs: Vec<_> = first.ladder.iter().map(|rung| rung.over(&first)).collect();
        rungs.insert(0, first);
        rungs
    }

    /// This config with the named model as the only critic. One that the config names somewhere
    /// keeps its settings, and any other is looked for on the critic's server.
    pub fn with_critic(&self, name: &str) -> Config {
        let known = self.ladder(Role::Critic).into_iter().chain(self.models());
        let mut known = known.filter(|model| model.name.as_deref() == Some(name));
        let like = known
            .next()
            .unwrap_or_else(|| self.critic.model.over(&self.model));
        let mut config = self.clone();
        config.model = ModelConfig::default();
        config.critic.model = ModelConfig {
            name: Some(name.to_owned()),
            ladder: Vec::new(),
            ..like
        };
        config
    }

    /// Every model that any role may call.
    pub fn models(&self) -> Vec<ModelConfig> {
        let roles = [Role::Driver, Role::Builder, Role::Critic];
        roles
            .into_iter()
            .flat_map(|role| self.ladder(role))
            .collect()
    }
}
