//! Takes letters from the outbox to Telegram.

use std::fs::File;

use anyhow::Result;
use project::{Project, State};
use telegram::Error;

use crate::{Letter, Line, Outbox, Record, digest::fit, now};

const REPEAT_NOTE: &str = "(This may be a repeat.)\n";

#[derive(Debug, PartialEq)]
pub enum Delivery {
    /// Nothing is due, or another process is sending.
    Idle,
    Closed,
    /// The letter stays in the outbox for another try.
    Failed(String),
}

pub async fn deliver_next(project: &Project) -> Result<Delivery> {
    let state = project.state();
    let sending = File::create(state.lock("courier"))?;
    if sending.try_lock().is_err() {
        return Ok(Delivery::Idle);
    }
    let outbox = Outbox::read(state)?;
    let Some(letter) = outbox.waiting.first().filter(|_| outbox.retry_at <= now()) else {
        return Ok(Delivery::Idle);
    };
    // Telegram cannot say whether a message arrived. A digest is worth a repeat, whereas an
    // interruption is promised at most once.
    let may_have_interrupted = letter.in_doubt && letter.topic.interrupts();
    match Line::open(project)?.filter(|_| !may_have_interrupted) {
        Some(line) => {
            let note = if letter.in_doubt { REPEAT_NOTE } else { "" };
            let text = project.masker().mask(&format!("{note}{}", letter.text));
            send(
                state,
                &line,
                letter,
                &fit(&text, telegram::MESSAGE_UNITS_MAX),
            )
            .await
        }
        None => {
            Outbox::change(state, |outbox| outbox.close(letter.id, None, now()))?;
            Ok(Delivery::Closed)
        }
    }
}

async fn send(state: &State, line: &Line, letter: &Letter, text: &str) -> Result<Delivery> {
    Outbox::change(state, |outbox| outbox.set_doubt(letter.id, true))?;
    let sent = line.bot.send(line.chat_id, text).await;
    Outbox::change(state, |outbox| {
        let unanswered = matches!(sent, Err(Error::Unanswered(_)));
        outbox.set_doubt(letter.id, letter.in_doubt || unanswered);
        let error = match sent {
            Ok(message_id) => {
                outbox.close(letter.id, Some(message_id), now());
                return Delivery::Closed;
            }
            Err(error) => error,
        };
        let mut asked = None;
        match error {
            Error::TooFast(pause) => asked = Some(pause),
            Error::Moved(new) => outbox.moved = Some((line.chat_id, new)),
            _ => {}
        }
        outbox.put_off(error.to_string(), asked, now());
        Delivery::Failed(error.to_string())
    })
}
