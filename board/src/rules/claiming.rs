//! Who may claim which card.

use proto::{Card, Role};

use super::guard::{self, Move, State};

/// How the board treats one kind of work.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    /// Who takes it first. A builder's work then goes to a critic.
    pub(crate) doer: Role,
    /// It waits for `up` or the installed services.
    pub(crate) is_backlog: bool,
    pub(crate) mishap: Mishap,
    /// Its setbacks are kept for `explain`.
    pub(crate) is_explained: bool,
}

/// What follows an attempt that goes wrong.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mishap {
    Retry,
    /// It is never tried again. The next tick starts from fresh facts.
    FailTick,
    /// The case is recorded as it came out, and the next one follows.
    CloseCase,
}

pub(crate) struct Claimant {
    pub(crate) role: Role,
    pub(crate) takes_backlog: bool,
    pub(crate) takes_only_landings: bool,
    pub(crate) is_on_another_machine: bool,
    /// The branches on which a critic is at work.
    pub(crate) busy_branches: Vec<String>,
}

impl Claimant {
    /// Whether this is work of the sort that it asks for.
    pub(crate) fn wants(&self, card: &Card, traits: Traits) -> bool {
        let is_in_reach = !(self.is_on_another_machine && card.stays_on_first_host());
        let is_asked_for = !self.takes_only_landings && (self.takes_backlog || !traits.is_backlog);
        State::of(card) == State::Landing || (is_in_reach && is_asked_for)
    }

    pub(crate) fn may_claim(&self, card: &Card, traits: Traits, now: i64) -> bool {
        let is_its_part = match self.role == Role::Critic {
            // A branch has one review at a time.
            true => !self.busy_branches.contains(&card.branch),
            false => self.role == traits.doer,
        };
        is_its_part
            && card.retry_at <= now
            && self.wants(card, traits)
            && guard::next(State::of(card), Move::Claim, self.role).is_ok()
    }
}
