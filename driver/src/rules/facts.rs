//! All that a tick's rules look at. It is read from the board, so it outlives a restart.

use charter::Charter;
use proto::{Card, CharterState, Check, CheckResult, Outcome, Status};

use super::{DAY_MILLIS, Refusal};

/// More wait for the next tick, which follows at once.
const OVERRIDES_PER_TICK: usize = 3;
/// Messages share a tick only while they are short, so none is cut for another's sake.
const SHARED_BYTES_MAX: usize = 1_500;

#[derive(Clone)]
pub(crate) struct Facts {
    pub charter: Charter,
    pub state: CharterState,
    /// The open and the lately finished cards that belong to no run, oldest first.
    pub cards: Vec<Card>,
    pub tick: u64,
    pub now: i64,
}

impl Facts {
    pub(crate) fn with_status(&self, status: Status) -> impl Iterator<Item = &Card> {
        let cards = self.cards.iter();
        cards.filter(move |card| card.status() == status && !card.is_override())
    }

    pub(crate) fn card(&self, id: u64) -> Result<&Card, Refusal> {
        let mut cards = self.cards.iter().filter(|card| !card.is_override());
        let found = cards.find(|card| card.id == id);
        found.ok_or(Refusal::NoSuchCard(id))
    }

    /// What the owner said before this tick was opened, and what it must therefore deal with.
    pub(crate) fn overrides(&self) -> Vec<&Card> {
        let (mut ours, mut bytes) = (Vec::new(), 0);
        let earlier = self.waiting_overrides().filter(|card| card.id < self.tick);
        for card in earlier.take(OVERRIDES_PER_TICK) {
            bytes += card.spec().body.len();
            if ours.is_empty() || bytes <= SHARED_BYTES_MAX {
                ours.push(card);
            }
        }
        ours
    }

    fn waiting_overrides(&self) -> impl Iterator<Item = &Card> {
        let cards = self.cards.iter();
        cards.filter(|card| card.is_override() && card.status() == Status::Triage)
    }

    pub(crate) fn override_ids(&self) -> Vec<u64> {
        self.overrides().iter().map(|card| card.id).collect()
    }

    /// Whether the owner's only words came after this tick was opened, and so wait behind it.
    pub(crate) fn is_overtaken(&self) -> bool {
        !self.owner_spoke() && self.waiting_overrides().next().is_some()
    }

    pub(crate) fn owner_spoke(&self) -> bool {
        !self.overrides().is_empty()
    }

    pub(crate) fn added(&self) -> Vec<&Card> {
        let cards = self.cards.iter();
        cards.filter(|card| card.tick == self.tick).collect()
    }

    /// What the last measurement saw of this check.
    pub(crate) fn result_of(&self, check: &Check) -> Option<&CheckResult> {
        let standings = self.state.measurement.iter().flat_map(|it| &it.standings);
        let mut results = standings.filter_map(|standing| standing.result.as_ref());
        results.find(|result| result.check.as_ref() == Some(check))
    }

    pub(crate) fn holds(&self, check: &Check) -> bool {
        let result = self.result_of(check);
        result.is_some_and(|result| result.outcome() == Outcome::Passed)
    }

    /// The charter starts on day 1.
    pub(crate) fn day(&self) -> i64 {
        (self.now - self.state.started_at).max(0) / DAY_MILLIS + 1
    }

    /// The exits and the gate's checks, each once. The model calls the first one `C1`.
    pub(crate) fn labelled_checks(&self) -> Vec<&Check> {
        let exits = self.charter.phases.iter().flat_map(|phase| &phase.exits);
        let gate = self.charter.gate.iter().map(|item| &item.check);
        let mut checks = Vec::new();
        for check in exits.chain(gate) {
            if !checks.contains(&check) {
                checks.push(check);
            }
        }
        checks
    }
}
