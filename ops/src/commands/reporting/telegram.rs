//! `pushloop telegram`: the whole of setting up.

use std::{
    collections::BTreeMap,
    io::{IsTerminal, stdin},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use console::Term;
use project::Project;
use reporting::TOKEN_SECRET;
use serde_json::json;
use telegram::Bot;

use crate::output;

const POLL: Duration = Duration::from_secs(25);

const GREETING: &str = "Connected. The digest comes here once a day. Anything you write becomes \
    the driver's top priority, and /stop, /resume and /status work too.";

struct Sender {
    id: i64,
    name: String,
    chat_id: i64,
    update_id: i64,
}

pub(super) async fn connect(project: &Project, owner: Option<i64>, json: bool) -> Result<()> {
    project.check_config()?;
    if reporting::bot(project)?.is_none() && stdin().is_terminal() {
        let terminal = Term::stderr();
        terminal.write_str("Send /newbot to @BotFather, and paste the token here: ")?;
        project
            .state()
            .vault()
            .set(TOKEN_SECRET, terminal.read_secure_line()?.trim())?;
    }
    let bot = reporting::bot(project)?.with_context(|| {
        format!("there is no bot token; get one from @BotFather, then run `pushloop secret set {TOKEN_SECRET}`")
    })?;
    let username = text::one_line(&bot.username().await?, 64);
    eprintln!("Send any message to https://t.me/{username}. Waiting for it…");
    let sender = first_sender(&bot, owner).await?;
    // Telegram then forgets the message, so that it does not become a card.
    bot.updates(Some(sender.update_id + 1), Duration::ZERO)
        .await?;
    reporting::save_ids(project, sender.chat_id, sender.id)?;
    if let Err(error) = bot.send(sender.chat_id, GREETING).await {
        warn!("the greeting was not sent: {error}");
    }
    if json {
        return output::json(&json!({"chat_id": sender.chat_id, "owner_id": sender.id}));
    }
    say!(
        "Connected to {} (id {}), who alone can steer. The ids are in pushloop.toml.",
        sender.name,
        sender.id
    );
    Ok(())
}

/// Anyone can write to a bot, so this never chooses between two people.
async fn first_sender(bot: &Bot, owner: Option<i64>) -> Result<Sender> {
    let mut offset = None;
    loop {
        let mut senders = BTreeMap::new();
        for update in bot.updates(offset, POLL).await? {
            offset = Some(update.update_id + 1);
            if let Some(message) = &update.message
                && let Some((id, name)) = message.sender()
                && owner.is_none_or(|owner| owner == id)
            {
                let (name, chat_id) = (text::one_line(name, 64), message.chat_id());
                senders.insert(
                    id,
                    Sender {
                        id,
                        name,
                        chat_id,
                        update_id: update.update_id,
                    },
                );
            }
        }
        if senders.len() > 1 {
            let people = senders
                .values()
                .map(|sender| format!("{} ({})", sender.name, sender.id));
            let people = people.collect::<Vec<_>>().join(", ");
            bail!(
                "several people have written to the bot: {people}; name yourself with --owner ID"
            );
        }
        if let Some((_, sender)) = senders.pop_first() {
            return Ok(sender);
        }
    }
}
