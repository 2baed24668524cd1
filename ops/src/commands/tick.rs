//! `tick` and `tell`: the two ways to get the driver's attention.

use std::{fs, time::Duration};

use anyhow::{Context, Result, bail};
use charter::Charter;
use client::{Answer, Board, Events};
use project::{Project, Wants};
use proto::{Book, Empty, ListNotesRequest, Note, TellRequest};
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::card_view;
use crate::{output, preflight, session};

const EXPORT_LIMIT: Duration = Duration::from_secs(10);

pub(super) async fn tell(project: &Project, text: &str, json: bool) -> Result<()> {
    let request = TellRequest {
        text: project.masker().mask(text),
    };
    let card = session::with_board(project, async |board| {
        Ok(board.rpc().tell(request).await.answer()?)
    });
    let card = card.await?;
    if json {
        return output::json(&card_view::to_json(&card));
    }
    say!(
        "That is card {}. The driver reads it first at its next tick.",
        card.id
    );
    if project.charter()?.is_none() {
        warn!("there is no CHARTER.md, so the driver does not tick; `pushloop init` writes one");
    }
    Ok(())
}

pub(super) async fn tick(project: &Project, json: bool) -> Result<()> {
    preflight::not_stopped(project)?;
    project.repo().head().await?;
    check_charter(project)?
        .context("there is no CHARTER.md to tick on; `pushloop init` writes one")?;
    let wants = Wants {
        roles: ["driver", "reporter"].map(String::from).into(),
        backlog: false,
    };
    let line = session::with_services(project, &wants, None, async |board| {
        let line = run_tick(project, board).await?;
        let state = board.rpc().get_charter_state(Empty {}).await.answer()?;
        Ok((line, state.last_tick_failed))
    });
    let (line, failed) = line.await?;
    if json {
        let at = evidence::timestamp(line.at);
        return output::json(&json!({"at": at, "ledger": line.text, "failed": failed}));
    }
    say!("{}", line.text);
    Ok(())
}

/// A mistake stops a command that starts work. Work that is going on keeps the last good charter.
pub(super) fn check_charter(project: &Project) -> Result<Option<Charter>> {
    let Some(loaded) = Charter::load(project)? else {
        return Ok(None);
    };
    match loaded.problem {
        Some(problem) => bail!(problem),
        None => Ok(Some(loaded.charter)),
    }
}

async fn run_tick(project: &Project, board: &Board) -> Result<Note> {
    let mut events = Events::follow(board, None).await?;
    let before = exported(project);
    let tick = board.rpc().open_tick(Empty {}).await.answer()?;
    loop {
        if events.next().await?.what != Book::Ledger.to_string() {
            continue;
        }
        let request = ListNotesRequest {
            book: Book::Ledger.into(),
            newest: 5,
            after_id: 0,
        };
        let notes = board.rpc().list_notes(request).await.answer()?.notes;
        if let Some(line) = notes.into_iter().find(|line| line.card_id == tick.id) {
            // The reporter ends with this command, so it must have its turn first.
            let _ = timeout(EXPORT_LIMIT, until_exported(project, &before, &line)).await;
            return Ok(line);
        }
    }
}

/// The ledger's letters and digits, which the export's escaping leaves alone.
fn exported(project: &Project) -> String {
    letters(&fs::read_to_string(project.root().join("LEDGER.md")).unwrap_or_default())
}

fn letters(text: &str) -> String {
    text.chars()
        .filter(|letter| letter.is_alphanumeric())
        .collect()
}

async fn until_exported(project: &Project, before: &str, line: &Note) {
    let is_there = |now: String| now != before && now.ends_with(&letters(&line.text));
    while !is_there(exported(project)) {
        sleep(Duration::from_millis(20)).await;
    }
}
