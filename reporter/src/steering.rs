//! The owner's messages. Each is on disk before Telegram is told to forget it.

use std::{collections::VecDeque, time::Duration};

use anyhow::Result;
use client::{Answer, Board};
use project::Project;
use proto::{IDEMPOTENCY_KEY, TellRequest};
use reporting::{Facts, Line, Outbox, Record, Topic, now};
use serde::{Deserialize, Serialize};
use telegram::{Error, Message};
use tokio::time::sleep;
use tonic::Code;

use crate::{SECOND, chores::repeat, switch};

const POLL: Duration = Duration::from_secs(25);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3);
/// More than Telegram delivers at once, and so more than it can deliver again.
const HEARD_KEPT: usize = 300;

const HELP: &str = "Write what should change, as text, and it becomes the driver's top priority. \
    /stop ends all work at once, /resume lifts that, and /status shows the board.";

/// A chat and a message in it. Unlike an update's id, this is never used twice.
type MessageId = (i64, i64);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Inbox {
    heard: VecDeque<MessageId>,
    /// Words that the board does not have yet. They wait here so that `/stop` never does.
    waiting: Vec<(MessageId, String)>,
}

impl Record for Inbox {
    const FILE: &str = "inbox.json";
}

pub(crate) async fn listen(board: &Board, project: &Project) {
    let mut offset = None;
    repeat(SECOND / 2, async || poll(board, project, &mut offset).await).await;
}

async fn poll(board: &Board, project: &Project, offset: &mut Option<i64>) -> Result<()> {
    let Some(line) = Line::open(project)? else {
        return Ok(());
    };
    let updates = match line.bot.updates(*offset, POLL).await {
        Ok(updates) => updates,
        Err(error) => {
            sleep(match error {
                Error::TooFast(pause) => pause,
                _ => PAUSE_AFTER_FAILURE,
            })
            .await;
            return Err(error.into());
        }
    };
    // Ids start anywhere after a quiet week, so an offset serves once and is not kept.
    *offset = None;
    for update in updates {
        if let Some(message) = update.message.filter(|message| is_owners(message, &line)) {
            hear(board, project, &message).await?;
        }
        *offset = Some(update.update_id + 1);
    }
    Ok(())
}

fn is_owners(message: &Message, line: &Line) -> bool {
    message.chat_id() == line.chat_id && message.sender().is_some_and(|(id, _)| id == line.owner_id)
}

async fn hear(board: &Board, project: &Project, message: &Message) -> Result<()> {
    let (state, id) = (project.state(), (message.chat_id(), message.message_id));
    if Inbox::read(state)?.heard.contains(&id) {
        return Ok(());
    }
    let reply = obey(board, project, message.text()).await;
    let words = reply
        .is_none()
        .then(|| project.masker().mask(message.text()));
    Inbox::change(state, |inbox| {
        inbox.heard.push_front(id);
        inbox.heard.truncate(HEARD_KEPT);
        inbox.waiting.extend(words.map(|words| (id, words)));
    })?;
    reply.map_or(Ok(()), |reply| answer(project, reply))
}

/// Carries out a command and returns the reply. Any other text is for the driver.
async fn obey(board: &Board, project: &Project, text: &str) -> Option<String> {
    // In a group, a command comes as `/stop@name_of_bot`.
    let command = text.split([' ', '\n', '@']).next().unwrap_or_default();
    let reply = match command.to_lowercase().as_str() {
        "/stop" => {
            switch::stop(project).map(|()| "Stopped. Nothing works until /resume.".to_owned())
        }
        "/resume" => switch::resume(project).map(|()| "Resumed.".to_owned()),
        "/status" => Facts::gather(board, project)
            .await
            .map(|facts| reporting::status_text(&facts)),
        "/start" | "/help" => Ok(HELP.to_owned()),
        _ if text.is_empty() => Ok(HELP.to_owned()),
        _ => return None,
    };
    Some(reply.unwrap_or_else(|error| format!("That did not work: {error:#}")))
}

fn answer(project: &Project, text: String) -> Result<()> {
    Outbox::change(project.state(), |outbox| {
        outbox.post(Topic::Reply, text, now())
    })
    .map(drop)
}

/// Makes a card of each waiting message. Its key makes a second try return the first card.
pub(crate) async fn hand_over(board: &Board, project: &Project) -> Result<()> {
    for (id @ (chat_id, message_id), text) in Inbox::read(project.state())?.waiting {
        let mut request = tonic::Request::new(TellRequest { text });
        let key = format!("telegram.{chat_id}.{message_id}");
        request.metadata_mut().insert(IDEMPOTENCY_KEY, key.parse()?);
        let refusal = match board.rpc().tell(request).await {
            Err(status) if status.code() == Code::InvalidArgument => Some(status),
            told => told.answer().map(|_| None)?,
        };
        Inbox::change(project.state(), |inbox| {
            inbox.waiting.retain(|(other, _)| *other != id)
        })?;
        if let Some(refusal) = refusal {
            answer(project, format!("That made no card: {}", refusal.message()))?;
        } else if let Some(line) = Line::open(project)?
            && let Err(error) = line.bot.nod(chat_id, message_id).await
        {
            tracing::debug!("the message was not marked as read: {error}");
        }
    }
    Ok(())
}
