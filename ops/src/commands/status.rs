use anyhow::Result;
use client::{Answer, Board};
use evidence::RunSummary;
use project::{Project, STOP_REASON};
use proto::{CountCardsRequest, Role, Status};
use serde_json::{Map, Value, json};

use super::answer;
use crate::{output, session, supervisor::Endpoint};

pub(super) async fn status(project: &Project, json: bool) -> Result<()> {
    session::with_board(project, async |board| show(project, board, json).await).await
}

async fn show(project: &Project, board: &Board, json: bool) -> Result<()> {
    let state = project.state();
    let services = Endpoint::read(state).unwrap_or_default().services;
    let observer = state.login(Role::Observer)?;
    let bus_url = observer.url.replace(
        "://",
        &format!("://{}:{}@", observer.role, observer.password),
    );
    let counts = board
        .rpc()
        .count_cards(CountCardsRequest::default())
        .await
        .answer()?;
    let columns = Status::COLUMNS.map(|column| column.to_string());
    let columns = columns.map(|name| (counts.by_status.get(&name).copied().unwrap_or(0), name));
    let runs = board.unreported_runs().await?;
    let questions = answer::open_questions(board).await?;
    if json {
        let cards: Map<String, Value> = columns
            .into_iter()
            .map(|(count, name)| (name, count.into()))
            .collect();
        let runs = runs
            .iter()
            .map(|run| RunSummary::new(run, project.evidence_dir(run.id())));
        return output::json(&json!({
            "services": services,
            "bus_url": bus_url,
            "grpc_socket": state.socket()?,
            "page_url": null,
            "state_dir": state.path(),
            "stopped": project.is_stopped(),
            "metrics": {"cards": cards, "cards_proved": counts.proved},
            "runs": runs.collect::<Vec<_>>(),
            "questions": questions.iter().map(answer::to_json).collect::<Vec<_>>(),
        }));
    }
    if project.is_stopped() {
        say!("Stopped   {STOP_REASON}");
    }
    let running = services
        .iter()
        .map(|service| format!("{} (pid {})", service.role, service.pid));
    say!("Services  {}", running.collect::<Vec<_>>().join(", "));
    if !services.iter().any(|service| service.role == "builder") {
        say!("          no builder is running; `pushloop up` works the cards");
    }
    let filled = columns.iter().filter(|(count, _)| *count > 0);
    let filled: Vec<String> = filled
        .map(|(count, name)| format!("{count} {name}"))
        .collect();
    say!(
        "Cards     {}",
        if filled.is_empty() {
            "none".to_owned()
        } else {
            filled.join(", ")
        }
    );
    for run in &runs {
        say!(
            "Run       {} in {}: {}",
            run.id(),
            run.phase(),
            proto::one_line(&run.spec().goal, 80)
        );
    }
    say!("Bus       {bus_url}");
    say!("Logs      {}", state.logs().display());
    questions
        .iter()
        .for_each(|question| say!("{}", answer::describe(question)));
    Ok(())
}
