use anyhow::Result;
use project::{Project, STOP_REASON, Wants};

use super::watch;
use crate::{
    cli::{ROLES, WatchArgs},
    preflight,
    supervisor::gate,
};

pub(super) async fn up(project: &Project, only: &[String], json: bool) -> Result<()> {
    let config = project.check_config()?;
    super::tick::check_charter(project)?;
    let roles = ROLES.into_iter().map(String::from);
    let roles = roles
        .filter(|role| only.is_empty() || only.contains(role))
        .collect();
    let wants = Wants {
        roles,
        backlog: true,
    };
    if wants.roles.contains("builder") || wants.roles.contains("critic") {
        project.repo().head().await?;
        preflight::machine(&config).await?;
    }
    if let Some(listen) = config.bus.listen
        && let Err(error) = gate::check_address(project.state(), listen)
    {
        warn!("no other machine can join: {error:#}");
    }
    if project.is_stopped() {
        warn!("{STOP_REASON}");
    }
    let roles: String = wants.roles.iter().map(|role| format!(", {role}")).collect();
    let branch = &config.project.branch;
    let greeting = format!("Up: bus, board{roles}. Work lands on {branch}. Ctrl-C ends it.");
    let greeting = Some(greeting).filter(|_| !json);
    watch::hold_and_follow(project, &wants, &WatchArgs::default(), json, greeting).await
}
