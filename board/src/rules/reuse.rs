//! How much of each prompt repeats the start of one that its server has just read.

use std::collections::HashMap;

use proto::{PromptPart, TurnRequest};

#[derive(Debug, PartialEq)]
pub(crate) struct Reuse {
    pub(crate) bytes: u64,
    pub(crate) repeated: u64,
}

#[derive(Default)]
pub(crate) struct Prompts {
    /// By token. They count once answered, or every retry in an outage would look like a hit.
    sent: HashMap<u64, TurnRequest>,
    /// By server, one for each of its seats, oldest first.
    cached: HashMap<String, Vec<Vec<PromptPart>>>,
}

impl Prompts {
    pub(crate) fn send(&mut self, request: TurnRequest) {
        self.sent.insert(request.token, request);
    }

    pub(crate) fn forget_all_but(&mut self, is_live: impl Fn(u64) -> bool) {
        self.sent.retain(|token, _| is_live(*token));
    }

    pub(crate) fn answered(&mut self, token: u64) -> Option<Reuse> {
        let request = self.sent.remove(&token)?;
        let cached = self.cached.entry(request.server).or_default();
        let shared = cached.iter().map(|old| shared_bytes(old, &request.prompt));
        let reuse = Reuse {
            bytes: shared_bytes(&request.prompt, &request.prompt),
            repeated: shared.max().unwrap_or(0),
        };
        cached.retain(|old| !request.prompt.starts_with(old));
        cached.push(request.prompt);
        cached.drain(..cached.len().saturating_sub(request.concurrency as usize));
        Some(reuse)
    }
}

fn shared_bytes(old: &[PromptPart], new: &[PromptPart]) -> u64 {
    let same = old.iter().zip(new).take_while(|(old, new)| old == new);
    same.map(|(part, _)| u64::from(part.bytes)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each prompt repeats when they are answered in order. A letter is a part of 10 bytes.
    fn repeated(concurrency: u32, prompts: &[&str]) -> Vec<u64> {
        let mut known = Prompts::default();
        let mut call = |prompt: &&str| {
            let parts = prompt.bytes().map(|letter| PromptPart {
                digest: letter.into(),
                bytes: 10,
            });
            known.send(TurnRequest {
                concurrency,
                prompt: parts.collect(),
                ..TurnRequest::default()
            });
            known.answered(0).unwrap().repeated
        };
        prompts.iter().map(&mut call).collect()
    }

    #[test]
    fn a_server_remembers_one_prompt_for_each_seat() {
        let alternating = ["sa", "sb", "sac", "sacd", "sbe"];
        assert_eq!(repeated(1, &alternating), [0, 10, 10, 30, 10]);
        assert_eq!(repeated(2, &alternating), [0, 10, 20, 30, 20]);
    }

    #[test]
    fn nothing_after_a_changed_part_is_repeated() {
        assert_eq!(repeated(1, &["abc", "xbc"]), [0, 0]);
    }
}
