//! Which moves a tick may make.

use charter::same_name;
use proto::{Card, CardSpec, Status};

use super::{
    Facts, Refusal, cadence,
    limits::{CARDS_PER_TICK, Move, READY_MAX, WAITING_MAX},
    premortem,
};

const OVERRIDE_PRIORITY: i32 = 100;
const CADENCE_PRIORITY: i32 = 10;

fn move_made(facts: &Facts) -> Option<Move> {
    facts.added().first().map(|card| match card.spec() {
        _ if card.replaces != 0 => Move::NewApproach,
        spec if spec.kind == premortem::KIND => Move::Premortem,
        _ => Move::NewCards,
    })
}

/// Whether the tick may add one more new card, whatever it says.
pub(crate) fn room_for_card(facts: &Facts) -> Result<(), Refusal> {
    if let Some(made @ (Move::NewApproach | Move::Premortem)) = move_made(facts) {
        return Err(Refusal::MoveMade(made));
    }
    if facts.added().len() >= CARDS_PER_TICK {
        return Err(Refusal::TooManyCards);
    }
    if facts.with_status(Status::Ready).count() >= READY_MAX && !facts.owner_spoke() {
        return Err(Refusal::EnoughReady);
    }
    Ok(())
}

/// False when a model could only be refused.
pub(crate) fn any_possible(facts: &Facts) -> bool {
    room_for_card(facts).is_ok() || facts.with_status(Status::Blocked).next().is_some()
}

/// The new card as it goes on the board.
pub(crate) fn add(facts: &Facts, spec: CardSpec) -> Result<CardSpec, Refusal> {
    take_on(facts, spec, None)
}

/// New work: a new card, or the card `imported`.
pub(super) fn take_on(
    facts: &Facts,
    mut spec: CardSpec,
    imported: Option<u64>,
) -> Result<CardSpec, Refusal> {
    room_for_card(facts)?;
    let is_premortem = spec.kind == premortem::KIND;
    if let Some(made) = move_made(facts).filter(|_| is_premortem) {
        return Err(Refusal::MoveMade(made));
    }
    check_new(facts, &spec, imported)?;
    let mut waits = spec.not_before > facts.now;
    for &id in &spec.parents {
        let parent = facts.card(id)?;
        if parent.awaits_checks() {
            return Err(Refusal::ParentAwaitsChecks(id));
        }
        let unfinished = !parent.releases_children();
        if unfinished && matches!(parent.status(), Status::Triage | Status::Archived) {
            return Err(Refusal::DeadParent(id));
        }
        waits |= unfinished;
    }
    // The owner wrote the cadence, and so may set it aside.
    if facts.owner_spoke() {
        spec.priority = OVERRIDE_PRIORITY;
        return Ok(spec);
    }
    if waits && facts.with_status(Status::Todo).count() >= WAITING_MAX {
        return Err(Refusal::EnoughWaiting);
    }
    if !is_premortem {
        cadence::admit(facts, &spec, waits)?;
    }
    if cadence::is_pressing(facts, &spec) {
        spec.priority = CADENCE_PRIORITY;
    }
    Ok(spec)
}

/// The card that a new approach would replace.
pub(crate) fn replaceable(facts: &Facts, id: u64) -> Result<&Card, Refusal> {
    if let Some(made) = move_made(facts) {
        return Err(Refusal::MoveMade(made));
    }
    match facts.card(id)? {
        card if card.is_parked() => Err(Refusal::Parked(id)),
        card if card.status() == Status::Blocked => Ok(card),
        card => Err(Refusal::NotBlocked(id, card.status())),
    }
}

/// The cards that take the place of a blocked one.
pub(crate) fn replace(
    facts: &Facts,
    original: &Card,
    mut heirs: Vec<CardSpec>,
) -> Result<Vec<CardSpec>, Refusal> {
    if heirs.len() > CARDS_PER_TICK {
        return Err(Refusal::BadSplit);
    }
    for heir in &mut heirs {
        check_new(facts, heir, Some(original.id))?;
        if facts.owner_spoke() {
            heir.priority = OVERRIDE_PRIORITY;
        }
    }
    Ok(heirs)
}

pub(crate) fn droppable(facts: &Facts, id: u64) -> Result<&Card, Refusal> {
    if !facts.owner_spoke() {
        return Err(Refusal::NotAskedToDrop);
    }
    let card = facts.card(id)?;
    match card.status() {
        Status::Triage | Status::Todo | Status::Ready | Status::Blocked => Ok(card),
        status => Err(Refusal::NotWaiting(id, status)),
    }
}

/// A new id must not wipe a card's count of failures, nor have its work done twice.
fn check_new(facts: &Facts, spec: &CardSpec, replaces: Option<u64>) -> Result<(), Refusal> {
    let others = facts.cards.iter().filter(|card| Some(card.id) != replaces);
    for card in others.filter(|card| !card.is_override() && is_same(card.spec(), spec)) {
        match card.status() {
            Status::Done | Status::Unspecified => {}
            // Hermes allows twins, and neither must keep the other from being admitted.
            Status::Triage if card.awaits_checks() => {
                if replaces.is_none() {
                    return Err(Refusal::SameAsImported(card.id));
                }
            }
            // An earlier wording of a card that is still on the board.
            Status::Archived => match heir_of(facts, card) {
                Some(heir) if replaces.is_none() => check_unrelated(facts, heir)?,
                _ => {}
            },
            _ => check_unrelated(facts, card)?,
        }
    }
    Ok(())
}

fn check_unrelated(facts: &Facts, twin: &Card) -> Result<(), Refusal> {
    match twin.status() {
        Status::Done | Status::Archived => Ok(()),
        Status::Triage if facts.owner_spoke() => Ok(()),
        Status::Triage => Err(Refusal::Parked(twin.id)),
        Status::Blocked => Err(Refusal::SameAsBlocked(twin.id)),
        _ => Err(Refusal::SameAsOpen(twin.id)),
    }
}

/// The newest card in the line that replaced this one.
fn heir_of<'a>(facts: &'a Facts, card: &Card) -> Option<&'a Card> {
    let heir = facts.cards.iter().rfind(|heir| heir.replaces == card.id)?;
    heir_of(facts, heir).or(Some(heir))
}

fn is_same(one: &CardSpec, other: &CardSpec) -> bool {
    let within = |one: &CardSpec, other: &CardSpec| {
        one.checks.iter().all(|check| other.checks.contains(check))
    };
    same_name(&one.title, &other.title) || (within(one, other) && within(other, one))
}

/// The premortem that this tick adds without a model, if one is due and may be added.
pub(crate) fn premortem_due(facts: &Facts) -> Option<CardSpec> {
    add(facts, premortem::due(facts)?).ok()
}
