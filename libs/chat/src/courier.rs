//! Takes letters from the outbox to the channel.

use anyhow::Result;
use project::Project;

use crate::{Cause, Channel, Failure, Outbox, Record, now};

const REPEAT_NOTE: &str = "(This may be a repeat.)\n";

/// Sends the first letter, if it is due and no other process is sending. After the failure that
/// this returns, the letter stays in the outbox for another try.
pub async fn deliver_next(project: &Project) -> Result<Option<Failure>> {
    let state = project.state();
    let Some(_sending) = state.try_lock("courier")? else {
        return Ok(None);
    };
    let outbox = Outbox::read(state)?;
    let Some(letter) = outbox.waiting.first().filter(|_| outbox.retry_at <= now()) else {
        return Ok(None);
    };
    // A channel cannot say whether a message arrived. A digest is worth a repeat, whereas an
    // interruption is promised at most once.
    let may_have_interrupted = letter.in_doubt && letter.topic.interrupts();
    let Some(channel) = Channel::open(project)?.filter(|_| !may_have_interrupted) else {
        Outbox::change(state, |outbox| outbox.close(letter.id, None, now()))?;
        return Ok(None);
    };
    let note = if letter.in_doubt { REPEAT_NOTE } else { "" };
    let text = project.masker().mask(&format!("{note}{}", letter.text));

    Outbox::change(state, |outbox| outbox.set_doubt(letter.id, true))?;
    let sent = channel.send(&fit(&text, channel.kind.units_max())).await;
    Outbox::change(state, |outbox| {
        outbox.set_doubt(letter.id, letter.in_doubt);
        match &sent {
            Ok(message_id) => outbox.close(letter.id, Some(*message_id), now()),
            Err(failure) => put_off(outbox, letter.id, failure),
        }
    })?;
    Ok(sent.err())
}

fn put_off(outbox: &mut Outbox, id: u64, failure: &Failure) {
    let mut asked = None;
    match failure.cause {
        Cause::NotTaken => {}
        Cause::Unanswered => outbox.set_doubt(id, true),
        Cause::TooFast(pause) => asked = Some(pause),
        Cause::Moved { from, to } => outbox.moved = Some((from, to)),
    }
    outbox.put_off(failure.to_string(), asked, now());
}

/// A text's size, as channels count it.
pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The text, cut between characters if it has more UTF-16 units than these.
pub(crate) fn fit(text: &str, units_max: usize) -> String {
    if units(text) <= units_max {
        return text.to_owned();
    }
    let mut used = units("…");
    let kept = text.chars().take_while(|character| {
        used += character.len_utf16();
        used <= units_max
    });
    kept.chain(['…']).collect()
}
