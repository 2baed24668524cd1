//! Which model a role uses, and the ladder above it.

use proto::Role;

use super::{Config, ModelConfig};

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
