//! Imported cards wait in `triage` until a tick gives them checks.

use std::cmp::Reverse;

use proto::{Card, CardSpec, Status};

use super::{Facts, Refusal, moves};

/// Those that could be admitted now, the most urgent first.
pub(crate) fn waiting(facts: &Facts) -> Vec<&Card> {
    let triage = facts.with_status(Status::Triage);
    let (waiting, parked): (Vec<&Card>, Vec<&Card>) = triage.partition(|it| it.awaits_checks());
    let mut holding: Vec<u64> = waiting.iter().chain(&parked).map(|it| it.id).collect();
    holding.sort_unstable();
    let is_free = |card: &&Card| {
        let mut parents = card.spec().parents.iter();
        parents.all(|id| holding.binary_search(id).is_err())
    };
    let mut free: Vec<&Card> = waiting.into_iter().filter(is_free).collect();
    free.sort_by_key(|card| Reverse(card.spec().priority));
    free
}

pub(crate) fn admissible(facts: &Facts, id: u64) -> Result<&Card, Refusal> {
    moves::room_for_card(facts)?;
    let card = facts.card(id)?;
    match card.awaits_checks() {
        true => Ok(card),
        false => Err(Refusal::NotImported(id)),
    }
}

/// The card as it goes on. It is new work, so the rules for a new card apply.
pub(crate) fn admit(facts: &Facts, card: &Card, mut spec: CardSpec) -> Result<CardSpec, Refusal> {
    spec.parents
        .retain(|&id| !facts.card(id).is_ok_and(Card::is_abandoned));
    let mut spec = moves::take_on(facts, spec, Some(card.id))?;
    spec.priority = spec.priority.max(card.spec().priority);
    Ok(spec)
}
