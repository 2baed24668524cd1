//! What is different about an attempt that an outside agent made.

use proto::{Call, Entry, Phase, Reply, Step};

use crate::History;

pub(crate) fn is_its_work(entries: &[Entry]) -> bool {
    let opening = entries.first().and_then(Entry::opening);
    opening.is_some_and(|opening| !opening.agent.is_empty())
}

/// Its calls can overlap, so each step finds its reply by id.
pub(crate) fn pair(entries: &[Entry]) -> Vec<(Option<&Reply>, Step)> {
    let replies = entries.iter().filter_map(Entry::reply);
    let mut open: Vec<_> = replies
        .filter_map(|reply| Some((reply, reply.calls.first()?)))
        .collect();
    let mut pairs = Vec::new();
    for step in entries.iter().filter_map(Entry::step) {
        let place = open.iter().position(|(_, call)| call.id == step.call_id);
        pairs.push((place.map(|place| open.remove(place).0), step.clone()));
    }
    pairs.extend(
        open.into_iter()
            .map(|(reply, call)| (Some(reply), never_returned(call))),
    );
    pairs
}

impl History {
    /// An agent counts tokens at the end of a round or not at all.
    pub(crate) fn knows_tokens(&self, phase: Phase) -> bool {
        let own = self
            .attempts
            .iter()
            .filter(|(attempt, _)| attempt.run_phase() == Some(phase));
        own.filter(|(_, entries)| is_its_work(entries))
            .all(|(_, entries)| {
                let last = entries.iter().rev().find_map(Entry::reply);
                last.and_then(Reply::tokens).is_some()
            })
    }
}

pub(crate) fn never_returned(call: &Call) -> Step {
    Step {
        tool: call.tool.clone(),
        args_key: call.args_key(),
        output: "the attempt ended before this call returned".to_owned(),
        failed: true,
        ..Step::default()
    }
}
