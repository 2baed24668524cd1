//! From the config's models to connected clients.

use std::collections::HashMap;

use agent::{Climb, Models, Price, Rung};
use model::{Client, Error, Reply, Request, Settings};
use project::{ModelConfig, Project};
use proto::Token;
use worker::ActiveClaim;

use crate::turns::take_turn;

pub async fn connect_model(project: &Project, config: &ModelConfig) -> Result<Client, Error> {
    let api_key = config
        .api_key_secret
        .as_deref()
        .map(|name| api_key(project, name));
    Client::connect(Settings {
        url: config.url().to_owned(),
        name: config.name.clone(),
        api_key: api_key.transpose()?,
        context_tokens: config.context_tokens,
        max_output_tokens: config.max_output_tokens,
        silence_timeout: config.timeout(),
        vision: config.vision,
        temperature: config.temperature,
        reasoning_effort: config.reasoning_effort.clone(),
        max_thinking_tokens: config.max_thinking_tokens,
        keep_alive: config.keep_alive.clone(),
        extra: config.extra.clone(),
    })
    .await
}

fn api_key(project: &Project, name: &str) -> Result<String, Error> {
    let key = project
        .state()
        .vault()
        .get(name)
        .map_err(|error| Error::Setup(error.to_string()))?;
    key.ok_or_else(|| {
        Error::Setup(format!(
            "the model's key is not set; run `pushloop secret set {name}`"
        ))
    })
}

/// A role's models. Each is connected when it is first needed.
pub(crate) struct Ladder<'a> {
    claim: &'a ActiveClaim,
    configs: Vec<ModelConfig>,
    clients: HashMap<usize, Client>,
}

impl<'a> Ladder<'a> {
    pub(crate) fn new(claim: &'a ActiveClaim, configs: Vec<ModelConfig>) -> Self {
        Self {
            claim,
            configs,
            clients: HashMap::new(),
        }
    }

    fn index(&self, position: u32) -> usize {
        (position as usize).min(self.configs.len().saturating_sub(1))
    }

    async fn client(&mut self, index: usize) -> Result<Client, Error> {
        if let Some(client) = self.clients.get(&index) {
            return Ok(client.clone());
        }
        let client = connect_model(&self.claim.project, &self.configs[index]).await?;
        self.clients.insert(index, client.clone());
        Ok(client)
    }
}

impl Models for Ladder<'_> {
    async fn rung(&mut self, position: u32) -> Result<Rung, Error> {
        let index = self.index(position);
        let client = self.client(index).await?;
        let config = &self.configs[index];
        let project::Climb {
            failures,
            steps,
            step_usd,
        } = config.climb.unwrap_or_default();
        Ok(Rung {
            position: index as u32,
            name: client.name().to_owned(),
            context_tokens: client.context_tokens(),
            max_output_tokens: client.max_output_tokens(),
            can_see: client.can_see(),
            price: config.price.map(|price| Price {
                input: price.input,
                cached: price.cached.unwrap_or(price.input),
                output: price.output,
            }),
            is_guided: config.guided.unwrap_or(client.is_small()),
            climb: (index + 1 < self.configs.len()).then_some(Climb {
                failures,
                steps,
                step_usd,
            }),
        })
    }

    async fn ask(&mut self, position: u32, request: &Request) -> Result<Reply, Error> {
        self.client(self.index(position)).await?.ask(request).await
    }

    async fn take_turn(&self, position: u32, request: &Request) -> anyhow::Result<()> {
        let model = &self.configs[self.index(position)];
        take_turn(self.claim, model, Some(request)).await
    }

    async fn yield_turn(&self) -> anyhow::Result<()> {
        let token = Token {
            token: self.claim.token,
        };
        self.claim.board.yield_turn(token).await?;
        Ok(())
    }
}
