//! The prompt, as a pure function of the transcript.
//!
//! An entry always renders the same way, so between trims each prompt starts with the one
//! before and the server's prefix cache holds.

use std::collections::HashMap;

use model::Message;
use proto::{Call, Entry, Opening, Reply, Step, Trim, entry::Kind};
use serde_json::Value;

const SHORT_CHARS: usize = 160;
const DROPPED_STEPS_LISTED: usize = 8;

type Pictures = HashMap<String, Vec<u8>>;

pub(crate) fn messages(entries: &[Entry], trim: Trim, pictures: &Pictures) -> Vec<Message> {
    let mut messages = Vec::new();
    // Results must follow their calls directly, so pictures wait until the round is over.
    let mut images = Vec::new();
    for (position, entry) in (0..).zip(entries) {
        let short = position < trim.shorten_before;
        match &entry.kind {
            Some(Kind::Opening(opening)) => messages.extend(open(opening, entries, trim, pictures)),
            _ if position < trim.drop_before => {}
            Some(Kind::Reply(reply)) => {
                messages.extend(show(&mut images));
                messages.push(assistant(reply, short));
            }
            Some(Kind::Step(step)) => {
                images.extend(pictures.get(&step.picture).filter(|_| !short).cloned());
                messages.push(result(step, short));
            }
            Some(Kind::Trim(_)) | None => {}
        }
    }
    messages.extend(show(&mut images));
    messages
}

fn show(images: &mut Vec<Vec<u8>>) -> Option<Message> {
    let images = std::mem::take(images);
    (!images.is_empty()).then(|| Message::User {
        text: "The screenshot:".to_owned(),
        images,
    })
}

fn open(opening: &Opening, entries: &[Entry], trim: Trim, pictures: &Pictures) -> [Message; 2] {
    let (mut text, mut images) = (opening.task.clone(), Vec::new());
    if !trim.drop_context && !opening.context.is_empty() {
        text = format!("{text}\n\n{}", opening.context);
        images.extend(
            opening
                .pictures
                .iter()
                .filter_map(|blob| pictures.get(blob).cloned()),
        );
    }
    let dropped = entries
        .iter()
        .take(trim.drop_before as usize)
        .filter_map(Entry::step);
    let dropped: Vec<&Step> = dropped.collect();
    if !dropped.is_empty() {
        text += &format!(
            "\n\n{} earlier steps are left out for room. The latest:",
            dropped.len()
        );
        for step in &dropped[dropped.len().saturating_sub(DROPPED_STEPS_LISTED)..] {
            let failed = if step.failed { " (failed)" } else { "" };
            text += &format!(
                "\n- {} {}{failed}",
                step.tool,
                text::one_line(&step.subject, 60)
            );
        }
    }
    [
        Message::System(opening.instructions.clone()),
        Message::User { text, images },
    ]
}

fn assistant(reply: &Reply, short: bool) -> Message {
    let calls = reply.calls.iter().map(|call| {
        let mut arguments =
            serde_json::from_str::<serde_json::Map<_, _>>(&call.arguments).unwrap_or_default();
        for value in arguments.values_mut() {
            if let Value::String(text) = value {
                *text = shown(text, short);
            }
        }
        model::Call {
            id: call.id.clone(),
            name: call.tool.clone(),
            arguments: arguments.into(),
        }
    });
    let text = match &reply.text {
        // Servers refuse a round with nothing in it.
        text if text.is_empty() && reply.calls.is_empty() => "(nothing)".to_owned(),
        text => shown(text, short),
    };

    Message::Assistant {
        text,
        reasoning: shown(&reply.reasoning, short),
        calls: calls.collect(),
        opaque: reply.opaque.clone(),
    }
}

fn result(step: &Step, short: bool) -> Message {
    let mut text = shown(&step.output, short);
    if !step.advice.is_empty() {
        text = format!("{text}\n\n{}", step.advice);
    }
    if step.call_id.is_empty() {
        return Message::user(text);
    }
    Message::Tool {
        call_id: step.call_id.clone(),
        name: step.tool.clone(),
        text,
    }
}

fn shown(text: &str, short: bool) -> String {
    match text.char_indices().nth(SHORT_CHARS).filter(|_| short) {
        Some((end, _)) => format!("{}… [trimmed for room]", &text[..end]),
        None => text.to_owned(),
    }
}

/// The calls of the last reply that have no result.
pub(crate) fn unanswered(entries: &[Entry]) -> Vec<Call> {
    let Some(last) = entries.iter().rposition(|entry| entry.reply().is_some()) else {
        return Vec::new();
    };
    let answered = entries[last..].iter().filter_map(Entry::step).count();
    let calls = entries[last]
        .reply()
        .into_iter()
        .flat_map(|reply| &reply.calls);
    calls.skip(answered).cloned().collect()
}

/// The blobs of every picture in the transcript.
pub(crate) fn pictures(entries: &[Entry]) -> Vec<String> {
    let blobs = entries.iter().flat_map(|entry| match &entry.kind {
        Some(Kind::Opening(opening)) => opening.pictures.clone(),
        Some(Kind::Step(step)) => vec![step.picture.clone()],
        _ => Vec::new(),
    });
    blobs.filter(|blob| !blob.is_empty()).collect()
}
