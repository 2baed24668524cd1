//! What is checked before work starts, so that a mistake costs one line and no model time.

use anyhow::{Result, anyhow, bail};
use project::{Config, ModelConfig, Project, STOP_REASON};
use proto::Role;

pub(crate) fn not_stopped(project: &Project) -> Result<()> {
    if project.is_stopped() {
        bail!(STOP_REASON);
    }
    Ok(())
}

/// Git is new enough, and commands can be confined.
pub(crate) async fn machine(config: &Config) -> Result<()> {
    repo::git_version().await?;
    web::Fetcher::new(&config.web.allow_hosts)?;
    Ok(workspace::sandbox_backend(config).probe().await?)
}

/// The models that the builder and the critic may call, each once, with the roles that do.
pub(crate) fn distinct_models(config: &Config) -> Vec<(Vec<&'static str>, ModelConfig)> {
    let mut distinct: Vec<(Vec<&str>, ModelConfig)> = Vec::new();
    let builder = (!config.builder.has_agent()).then_some(Role::Builder);
    for role in builder.into_iter().chain([Role::Critic]) {
        for model in config.ladder(role) {
            match distinct.iter_mut().find(|(_, seen)| *seen == model) {
                Some((roles, _)) => roles.push(role.name()),
                None => distinct.push((vec![role.name()], model)),
            }
        }
    }
    distinct
}

pub(crate) async fn model(project: &Project, config: &ModelConfig) -> Result<model::Client> {
    attempt::connect_model(project, config).await.map_err(|error| match error {
        model::Error::Outage(why) => anyhow!(
            "no model server answers at {}; start one (such as `ollama serve`) or set `model.url` \
             in pushloop.toml ({why})",
            config.url()
        ),
        other => other.into(),
    })
}

/// The name of `builder.agent`, once it has opened a session in the sandbox. It is asked nothing.
pub(crate) async fn agent(project: &Project, config: &Config) -> Result<String> {
    let turn = std::fs::File::create(project.state().lock("doctor"))?;
    turn.lock()?;
    let workspace = workspace::Workspace::open(project, config, "doctor").await?;
    let agent = acp::Agent::start(project, config, &workspace).await?;
    let name = agent.name.clone();
    agent.end().await?;
    Ok(name)
}
