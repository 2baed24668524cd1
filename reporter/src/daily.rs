//! Writes the digest when it is due, and sends whatever waits.

use anyhow::Result;
use chat::{Outbox, Record, Topic, now};
use client::Board;
use digest::Facts;
use project::Project;

pub(crate) async fn post_if_due(board: &Board, project: &Project) -> Result<()> {
    let (state, config) = (project.state(), project.config());
    let schedule = Outbox::change(state, |outbox| {
        outbox.schedule.began_at.get_or_insert_with(now);
        outbox.schedule.clone()
    })?;
    let zone = digest::zone(&config);
    let due = config
        .digest
        .time()
        .and_then(|at| schedule.due(now(), &zone, at));
    let Some(date) = due else { return Ok(()) };
    let facts = Facts::gather(board, project).await?;
    let text = project.masker().mask(&digest::digest(&facts));
    Outbox::change(state, |outbox| {
        outbox.schedule.last_date = date;
        outbox.post(Topic::Digest, text, facts.now());
    })
}

pub(crate) async fn deliver(project: &Project) -> Result<()> {
    if let Some(why) = chat::deliver_next(project).await? {
        tracing::warn!("a message was not sent, and stays in the outbox: {why}");
    }
    Ok(())
}
