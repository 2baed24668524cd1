//! Turns at the model servers. They are kept in memory: after a restart everyone asks again.

use std::time::Duration;

use proto::{Empty, Job, Role, Token, TurnAnswer, TurnRequest};

use crate::{
    error::Result,
    rules::turns::{Purpose, Wish},
    tables::Counter,
    txn::Txn,
};

/// A worker that has missed this many seconds of heartbeats must not keep others from the model.
const SILENCE_MAX: Duration = Duration::from_secs(10);

impl Txn<'_> {
    pub(crate) fn take_turn(&mut self, request: TurnRequest) -> Result<TurnAnswer> {
        let (_, card) = self.own_claim(request.token)?;
        let purpose = match (card.job(), self.caller) {
            (Job::Tick, _) if self.tables.has_override()? => Purpose::Override,
            (Job::Unspecified, Role::Critic) => Purpose::Review,
            _ => Purpose::Work,
        };
        let wish = Wish {
            server: request.server.clone(),
            seats: request.concurrency.max(1) as usize,
            purpose,
            in_run: !card.run_id.is_empty(),
        };
        let review_wait = self.settings.review_wait;
        let granted = self.turns.ask(request.token, wish, review_wait);
        if granted {
            self.prompts.send(request);
        }
        Ok(TurnAnswer { granted })
    }

    pub(crate) fn yield_turn(&mut self, request: Token) -> Result<Empty> {
        self.own_claim(request.token)?;
        self.turns.step_aside(request.token);
        Ok(Empty {})
    }

    pub(super) fn count_reuse(&mut self, token: u64) -> Result<()> {
        let Some(reuse) = self.prompts.answered(token) else {
            return Ok(());
        };
        self.tables
            .count(Counter::PromptBytes, self.now, reuse.bytes)?;
        self.tables
            .count(Counter::RepeatedBytes, self.now, reuse.repeated)
    }

    pub(super) fn sweep_turns(&mut self, live: &[u64], awake: Duration) {
        let is_heard = |token| live.contains(&token) && self.silence.of(token) < SILENCE_MAX;
        self.turns.advance(awake, is_heard);
        self.prompts.forget_all_but(|token| live.contains(&token));
    }
}
