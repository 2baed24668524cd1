//! Keeps the owner's copy of the project's branch, and with `project.push` the remote's, up to
//! date. It is retried apart from landing, because neither may hold up `done`.

use std::time::Duration;

use anyhow::{Context, Result};
use client::{Board, Events};
use project::Project;
use proto::{CardEvent, CharterEvent, EventKind};
use repo::Store;
use service::Service;

const RETRY: Duration = Duration::from_secs(30);
const MOVES: [EventKind; 3] = [
    EventKind::Card(CardEvent::Done),
    EventKind::Card(CardEvent::Reverted),
    EventKind::Charter(CharterEvent::Measured),
];

pub(crate) async fn mirror(service: &Service) -> Result<()> {
    let project = &service.project;
    let store = project.store().await?;
    let board = Board::new(service.bus.clone(), service.role, None);
    let mut events = Events::follow(&board, None).await?;
    let (mut pushed, mut complaint) = (None, String::new());
    loop {
        let is_up = project.state().wanted().is_some_and(|wants| wants.backlog);
        if is_up && !project.is_stopped() {
            let problem = copy(project, &store, &mut pushed)
                .await
                .err()
                .map(|error| format!("{error:#}"));
            if let Some(problem) = problem.filter(|problem| *problem != complaint) {
                tracing::warn!("{problem}; trying again every 30 s");
                complaint = problem;
            }
        }
        let moved = async {
            while !MOVES.map(Some).contains(&events.next().await?.kind()) {}
            anyhow::Ok(())
        };
        tokio::time::timeout(RETRY, moved).await.unwrap_or(Ok(()))?;
    }
}

async fn copy(project: &Project, store: &Store, pushed: &mut Option<String>) -> Result<()> {
    let (repo, config) = (project.repo(), project.config());
    let branch = &config.project.branch;
    let Some(tip) = store.tip(branch).await? else {
        return Ok(());
    };
    if repo.tip(branch).await?.as_ref() != Some(&tip) {
        repo.copy_from(store, branch)
            .await
            .with_context(|| format!("cannot update your {branch}"))?;
    }
    if config.project.push && pushed.as_ref() != Some(&tip) {
        let remote = repo
            .push_remote(Some(branch))
            .await?
            .context("project.push needs a remote")?;
        repo.push(&remote, &tip, branch)
            .await
            .with_context(|| format!("cannot push {branch}"))?;
        *pushed = Some(tip);
    }
    Ok(())
}
