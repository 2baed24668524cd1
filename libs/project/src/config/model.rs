//! A model's keys.

use std::{num::NonZeroU32, time::Duration};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::table::MINUTE;

const DEFAULT_URL: &str = "http://127.0.0.1:11434/v1";
const HOSTED_CONCURRENCY: u32 = 8;
/// The keys of a request that pushloop must be the one to write.
const NOT_EXTRA: [&str; 4] = ["model", "messages", "tools", "stream"];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of keys")]
pub struct ModelConfig {
    pub(super) url: Option<String>,
    pub name: Option<String>,
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    #[serde(with = "humantime_serde")]
    pub(super) timeout: Option<Duration>,
    pub(super) concurrency: Option<NonZeroU32>,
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
    pub(super) ladder: Vec<ModelConfig>,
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
    pub(super) fn over(&self, base: &ModelConfig) -> ModelConfig {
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
