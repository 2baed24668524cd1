use std::time::Duration;

use anyhow::{Result, bail, ensure};
use project::Project;
use reporting::{Facts, Line, Outbox, Record, Topic};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::{output, session};

const SEND_LIMIT: Duration = Duration::from_secs(15);

pub(super) async fn digest(project: &Project, send: bool, json: bool) -> Result<()> {
    let facts =
        session::with_board(project, async |board| Facts::gather(board, project).await).await?;
    ensure!(
        !send || Line::open(project)?.is_some(),
        "Telegram is not set up; run `pushloop telegram`, or leave out --send"
    );
    let text = project.masker().mask(&reporting::digest(&facts));
    let mut message_id = None;
    if send {
        let post = |outbox: &mut Outbox| outbox.post(Topic::Digest, text.clone(), facts.now());
        message_id = Some(deliver(project, Outbox::change(project.state(), post)?).await?);
    }
    if json {
        return output::json(&json!({"text": text, "message_id": message_id}));
    }
    say!("{text}");
    Ok(())
}

/// Works the outbox, beside the reporter if one runs, until Telegram has given the letter an id.
async fn deliver(project: &Project, id: u64) -> Result<i64> {
    let deadline = Instant::now() + SEND_LIMIT;
    loop {
        reporting::deliver_next(project).await?;
        let outbox = Outbox::read(project.state())?;
        let closed = outbox.closed.iter().find(|letter| letter.id == id);
        if let Some((message_id, _)) = closed.and_then(|letter| letter.receipt) {
            return Ok(message_id);
        }
        if Instant::now() >= deadline {
            let trouble = outbox
                .trouble
                .unwrap_or("Telegram has not answered yet".to_owned());
            bail!("{trouble}; the digest stays in the outbox, and `pushloop up` keeps trying");
        }
        sleep(Duration::from_millis(100)).await;
    }
}
