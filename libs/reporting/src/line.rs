//! The project's connection to its owner on Telegram.

use std::{env, fs, io::ErrorKind};

use anyhow::{Context, Result};
use project::{CONFIG_FILE, Project};
use telegram::Bot;
use toml_edit::{DocumentMut, table, value};

use crate::{Outbox, Record};

pub const TOKEN_SECRET: &str = "TELEGRAM_BOT_TOKEN";

pub struct Line {
    pub bot: Bot,
    pub chat_id: i64,
    /// The only person who may steer.
    pub owner_id: i64,
}

impl Line {
    /// `None` until Telegram is set up.
    pub fn open(project: &Project) -> Result<Option<Line>> {
        let config = project.config();
        let Some(configured) = config.telegram.chat_id else {
            return Ok(None);
        };
        let moved = Outbox::read(project.state())?.moved;
        let moved = moved.filter(|(old, _)| *old == configured);
        Ok(bot(project)?.map(|bot| Line {
            bot,
            chat_id: moved.map_or(configured, |(_, new)| new),
            // A private chat has its person's id. A group's is negative, and so is nobody's.
            owner_id: config.telegram.owner_id.unwrap_or(configured),
        }))
    }
}

/// The bot, if its token is a stored secret or in the environment.
pub fn bot(project: &Project) -> Result<Option<Bot>> {
    let stored = project.state().vault().get(TOKEN_SECRET)?;
    let token = stored.or_else(|| env::var(TOKEN_SECRET).ok());
    let token = token.filter(|token| !token.trim().is_empty());
    let bot = token.map(|token| Bot::new(&project.config().telegram.api_url, &token));
    Ok(bot.transpose()?)
}

/// Puts the ids in `pushloop.toml`, and leaves the rest of it as it is.
pub fn save_ids(project: &Project, chat_id: i64, owner_id: i64) -> Result<()> {
    let path = project.root().join(CONFIG_FILE);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read?,
    };
    let mut config: DocumentMut = text.parse()?;
    let telegram = config.entry("telegram").or_insert(table());
    telegram["chat_id"] = value(chat_id);
    telegram["owner_id"] = value(owner_id);
    // In place, so that the file keeps its permissions and stays a link if it is one.
    fs::write(&path, config.to_string()).with_context(|| format!("cannot write {}", path.display()))
}
