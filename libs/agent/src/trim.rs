//! What to leave out when the prompt outgrows the window.
//!
//! A trim costs the server its cached prefix, so each one frees a lot and the next is far off.

use proto::{Entry, Trim, entry::Kind};

/// Leaves the instructions and the task, which no trim touches.
pub(crate) const ALL: Trim = Trim {
    shorten_before: u32::MAX,
    drop_before: u32::MAX,
    drop_context: true,
};

pub(crate) fn current(entries: &[Entry]) -> Trim {
    let last = entries.iter().rev().find_map(|entry| match entry.kind {
        Some(Kind::Trim(trim)) => Some(trim),
        _ => None,
    });
    last.unwrap_or_default()
}

/// The trim under which the prompt fits `room`: the current one for as long as it does.
pub(crate) fn plan(entries: &[Entry], room: u64, size: impl Fn(Trim) -> u64) -> Option<Trim> {
    let current = current(entries);
    if size(current) <= room {
        return Some(current);
    }
    // Cuts fall where a round starts, so a call and its result stay together.
    let rounds = (0..)
        .zip(entries)
        .filter(|(_, entry)| entry.reply().is_some());
    let rounds: Vec<u32> = rounds.map(|(position, _)| position).collect();
    let last = |count: usize| match count {
        0 => entries.len() as u32,
        _ => rounds
            .len()
            .checked_sub(count)
            .map_or(0, |index| rounds[index]),
    };
    // Each step keeps so many rounds whole, so many at all, and perhaps the opening's files.
    let step = |(whole, kept, keep_context): (usize, usize, bool)| Trim {
        shorten_before: last(whole).max(current.shorten_before),
        drop_before: last(kept).max(current.drop_before),
        drop_context: !keep_context || current.drop_context,
    };
    let every = usize::MAX;
    let roomy = [
        (4, every, true),
        (2, 24, true),
        (2, 24, false),
        (1, 12, false),
        (1, 4, false),
    ];
    let tight = [(1, 4, false), (1, 1, false), (0, 1, false), (0, 0, false)];
    let target = size(ALL).midpoint(room).min(room);
    let roomy = roomy
        .into_iter()
        .map(step)
        .find(|trim| size(*trim) <= target);
    roomy.or_else(|| tight.into_iter().map(step).find(|trim| size(*trim) <= room))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use model::Message;
    use proto::{Call, Opening, Reply, Step};

    use super::*;
    use crate::prompt;

    const ROOM: u64 = 4_000;

    fn opening(task: String) -> Vec<Entry> {
        let context = "some file ".repeat(300);
        vec![Entry::from(Kind::Opening(Opening {
            task,
            context,
            ..Opening::default()
        }))]
    }

    fn fit(entries: &[Entry]) -> Option<(Trim, Vec<Message>)> {
        let render = |trim| prompt::messages(entries, trim, &HashMap::new());
        let trim = plan(entries, ROOM, |trim| {
            model::estimate_tokens(&render(trim), &[])
        })?;
        Some((trim, render(trim)))
    }

    #[test]
    fn a_long_attempt_keeps_its_card_its_pairs_and_mostly_its_prefix() {
        let mut entries = opening("THE CARD".into());
        let (mut previous, mut trims) = (Vec::new(), 0);
        for round in 0..100 {
            let call = Call {
                id: round.to_string(),
                tool: "run".into(),
                arguments: "{}".into(),
            };
            let step = Step {
                call_id: call.id.clone(),
                output: "word ".repeat(300),
                ..Step::default()
            };
            entries.push(Entry::from(Kind::Reply(Reply {
                calls: vec![call],
                ..Reply::default()
            })));
            entries.push(Entry::from(Kind::Step(step.clone())));

            let (trim, messages) = fit(&entries).unwrap();

            if trim == current(&entries) {
                assert!(messages.starts_with(&previous));
            } else {
                entries.push(Entry::from(Kind::Trim(trim)));
                trims += 1;
            }
            assert!(model::estimate_tokens(&messages, &[]) <= ROOM);
            assert!(
                matches!(&messages[1], Message::User { text, .. } if text.starts_with("THE CARD"))
            );
            assert!(
                matches!(messages.last(), Some(Message::Tool { text, .. }) if *text == step.output)
            );
            for pair in messages[2..].chunks(2) {
                assert!(
                    matches!(pair, [Message::Assistant { calls, .. }, Message::Tool { call_id, .. }]
                    if calls[0].id == *call_id)
                );
            }
            previous = messages;
        }
        assert!((5..=20).contains(&trims), "{trims} trims");
    }

    #[test]
    fn a_card_that_cannot_fit_is_never_cut() {
        assert!(fit(&opening("word ".repeat(5_000))).is_none());
    }
}
