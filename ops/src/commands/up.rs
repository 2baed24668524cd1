use anyhow::Result;
use project::{Project, STOP_REASON, Wants};

use super::watch;
use crate::{
    cli::{ROLES, WatchArgs},
    preflight, session,
};

pub(super) async fn up(project: &Project, only: &[String], json: bool) -> Result<()> {
    let config = project.check_config()?;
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
    if project.is_stopped() {
        warn!("{STOP_REASON}");
    }
    let interrupted = service::on_termination()?;
    session::with_services(project, &wants, None, async |board| {
        if !json {
            let roles: String = wants.roles.iter().map(|role| format!(", {role}")).collect();
            say!(
                "Up: bus, board{roles}. Work lands on {}. Ctrl-C ends it.",
                config.project.branch
            );
        }
        let everything = WatchArgs::default();
        interrupted
            .run_until_cancelled(watch::follow(board, &everything, json))
            .await
            .unwrap_or(Ok(()))
    })
    .await
}
