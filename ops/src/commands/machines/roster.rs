use std::time::Duration;

use anyhow::{Context, Result};
use client::Board;
use jiff::Timestamp;
use project::{Machine, Project};
use proto::Slot;
use serde::Serialize;
use serde_json::json;

use crate::{output, session};

/// A machine that works takes the first host's pulse twice a second.
const CONNECTED_WITHIN: Duration = Duration::from_secs(3);

#[derive(Serialize)]
struct Line {
    name: String,
    connected: bool,
    last_seen: Option<String>,
    card: Option<u64>,
}

async fn card_of(board: &Board, name: &str) -> Result<Option<u64>> {
    let found = board.find_claim(Slot::of_machine(name)).await?;
    Ok(found.claim.and_then(|claim| claim.card).map(|card| card.id))
}

async fn line(project: &Project, board: &Board, machine: Machine) -> Result<Line> {
    let seen = project.state().last_seen(&machine);
    let last_seen = seen.and_then(|time| Timestamp::try_from(time).ok());
    Ok(Line {
        connected: seen.is_some_and(|time| time.elapsed().unwrap_or_default() < CONNECTED_WITHIN),
        last_seen: last_seen.map(|time| format!("{time:.0}")),
        card: card_of(board, &machine.name).await?,
        name: machine.name,
    })
}

pub(crate) async fn list(project: &Project, json: bool) -> Result<()> {
    let mut lines = Vec::new();
    session::with_board(project, async |board| {
        for machine in project.state().machines()? {
            lines.push(line(project, board, machine).await?);
        }
        Ok(())
    })
    .await?;
    if json {
        return output::json(&lines);
    }
    if lines.is_empty() {
        say!("No machine is invited. `pushloop machine invite NAME` invites one.");
    }
    let width = lines.iter().map(|line| line.name.len()).max().unwrap_or(0);
    for line in lines {
        let state = match (line.connected, line.last_seen) {
            (true, _) => "connected".to_owned(),
            (false, Some(time)) => format!("last seen {time}"),
            (false, None) => "has not joined".to_owned(),
        };
        let card = line.card.map(|id| format!(", holds card {id}"));
        say!("{:<width$}  {state}{}", line.name, card.unwrap_or_default());
    }
    Ok(())
}

pub(crate) async fn revoke(project: &Project, name: &str, json: bool) -> Result<()> {
    let state = project.state();
    let machine = state
        .machines()?
        .into_iter()
        .find(|machine| machine.name == name);
    let machine = machine.with_context(|| {
        format!("there is no machine {name}; `pushloop machine list` shows them")
    })?;
    // First, and with no service's help, so that it holds whatever fails after.
    state.remove_machine(&machine)?;
    let freed = session::with_board(project, async |board| {
        let card = card_of(board, name).await?;
        board.free_slot(Slot::of_machine(name)).await?;
        Ok(card)
    });
    let card = freed.await.with_context(|| {
        format!("{name} is revoked, and any card that it holds comes back once the board runs")
    })?;
    if json {
        return output::json(&json!({"name": name, "card": card}));
    }
    say!("Revoked {name}.");
    if let Some(card) = card {
        say!("Card {card} is handed back at no cost.");
    }
    if state.outside_bus().is_some() {
        say!("Take its user off the server too: `pushloop bus users` prints those that remain.");
    }
    Ok(())
}
