//! Telegram as a channel.

use std::{env, time::Duration};

use anyhow::Result;
use project::{Config, Project};
use telegram::{Bot, Error};

use super::exchange::{Cause, Cursor, Failure, Message, MessageId};

pub const TELEGRAM_TOKEN: &str = "TELEGRAM_BOT_TOKEN";
const POLL: Duration = Duration::from_secs(25);

/// The bot, if its token is a stored secret or in the environment.
pub fn telegram_bot(project: &Project) -> Result<Option<Bot>> {
    let stored = project.state().vault().get(TELEGRAM_TOKEN)?;
    let token = stored.or_else(|| env::var(TELEGRAM_TOKEN).ok());
    let token = token.filter(|token| !token.trim().is_empty());
    let bot = token.map(|token| Bot::new(&project.config().telegram.api_url, &token));
    Ok(bot.transpose()?)
}

pub(super) struct Telegram {
    bot: Bot,
    chat_id: i64,
    /// The only person who may steer.
    owner_id: i64,
}

impl Telegram {
    /// Counting UTF-16 units keeps to every reading of Telegram's limit.
    pub(super) const UNITS_MAX: usize = 4096;

    pub(super) fn is_chosen(config: &Config) -> bool {
        config.telegram.chat_id.is_some()
    }

    pub(super) fn open(project: &Project, moved: Option<(i64, i64)>) -> Result<Option<Telegram>> {
        let config = project.config();
        let Some(configured) = config.telegram.chat_id else {
            return Ok(None);
        };
        let moved = moved.filter(|(old, _)| *old == configured);
        Ok(telegram_bot(project)?.map(|bot| Telegram {
            bot,
            chat_id: moved.map_or(configured, |(_, new)| new),
            // A private chat has its person's id. A group's is negative, and so is nobody's.
            owner_id: config.telegram.owner_id.unwrap_or(configured),
        }))
    }

    pub(super) async fn send(&self, text: &str) -> Result<i64, Failure> {
        let sent = self.bot.send(self.chat_id, text).await;
        sent.map_err(|error| self.failure(error))
    }

    pub(super) async fn receive(&self, read: Cursor) -> Result<(Vec<Message>, Cursor), Failure> {
        let updates = self.bot.updates(read, POLL).await;
        let updates = updates.map_err(|error| self.failure(error))?;
        // Ids start anywhere after a quiet week, so an offset serves once and is not kept.
        let read = updates.last().map(|update| update.update_id + 1);
        let messages = updates.into_iter().filter_map(|update| update.message);
        let owners = messages.filter(|message| self.is_owners(message));
        let owners = owners.map(|message| Message {
            id: (message.chat_id(), message.message_id),
            text: message.text().to_owned(),
        });
        Ok((owners.collect(), read))
    }

    pub(super) async fn nod(&self, (chat_id, message_id): MessageId) -> Result<(), Failure> {
        let nodded = self.bot.nod(chat_id, message_id).await;
        nodded.map(drop).map_err(|error| self.failure(error))
    }

    fn is_owners(&self, message: &telegram::Message) -> bool {
        let is_from_owner = message.sender().is_some_and(|(id, _)| id == self.owner_id);
        is_from_owner && message.chat_id() == self.chat_id
    }

    fn failure(&self, error: Error) -> Failure {
        let (from, words) = (self.chat_id, error.to_string());
        let cause = match error {
            Error::Unanswered(_) => Cause::Unanswered,
            Error::TooFast(pause) => Cause::TooFast(pause),
            Error::Moved(to) => Cause::Moved { from, to },
            Error::Unreachable(_)
            | Error::UnknownToken
            | Error::Contested
            | Error::Refused { .. } => Cause::NotTaken,
        };
        Failure { cause, words }
    }
}
