use anyhow::Result;
use client::{Board, Events};
use project::{Project, Wants};
use proto::Event;
use serde_json::json;

use super::answer::{self, Prompt};
use crate::{cli::WatchArgs, output, session};

pub(super) async fn watch(project: &Project, filter: &WatchArgs, json: bool) -> Result<()> {
    let interrupted = service::on_termination()?;
    session::with_services(project, &Wants::default(), None, async |board| {
        interrupted
            .run_until_cancelled(follow(board, filter, json))
            .await
            .unwrap_or(Ok(()))
    })
    .await
}

/// Prints events for ever, and puts questions to the terminal.
pub(super) async fn follow(board: &Board, filter: &WatchArgs, json: bool) -> Result<()> {
    let mut events = Events::follow(board, filter.after).await?;
    let mut prompt = Prompt::default();
    loop {
        let event = tokio::select! {
            event = events.next() => event?,
            typed = prompt.typed() => {
                answer::send(board, typed).await;
                continue;
            }
        };
        let wanted = filter.card.is_none_or(|card| card == event.card_id)
            && filter.run.as_ref().is_none_or(|run| *run == event.run_id);
        if wanted && json {
            print_json(&event)?;
        } else if wanted {
            let question = prompt.on_event(board, &event).await?;
            say!(
                "{} {}",
                output::clock(event.at),
                question.unwrap_or(event.summary)
            );
        }
    }
}

fn print_json(event: &Event) -> Result<()> {
    output::json(&json!({
        "seq": event.seq,
        "at": evidence::timestamp(event.at),
        "subject": proto::subject::event(event),
        "what": event.what,
        "summary": event.summary,
        "actor": event.actor,
        "card": Some(event.card_id).filter(|id| *id != 0),
        "run": Some(&event.run_id).filter(|id| !id.is_empty()),
    }))
}
