//! What the charter's cadence rules ask of the next card.

use charter::{Cadence, Pace};
use proto::{Card, CardSpec, Status};

use super::{Facts, Refusal, millis, premortem};

fn in_force(facts: &Facts) -> impl Iterator<Item = &Cadence> {
    let rules = facts.charter.cadence.iter();
    rules.filter(|rule| !rule.until.as_ref().is_some_and(|end| facts.holds(end)))
}

/// The rules of which the next card must satisfy one. A count cannot wait, so it goes before a
/// deadline; that way two rules never refuse every card between them.
pub(crate) fn wanting(facts: &Facts) -> Vec<&Cadence> {
    let counts: Vec<_> = in_force(facts)
        .filter(|it| is_its_turn(facts, it))
        .collect();
    if !counts.is_empty() {
        return counts;
    }
    let is_unmet = |rule: &&Cadence| time_used(facts, rule) >= 0.5 && !is_under_way(facts, rule);
    in_force(facts).filter(is_unmet).collect()
}

/// The rules whose time has run out.
pub(crate) fn overdue(facts: &Facts) -> impl Iterator<Item = &Cadence> {
    in_force(facts).filter(|rule| time_used(facts, rule) >= 1.0)
}

/// `waits` says that the card cannot start yet.
pub(super) fn admit(facts: &Facts, spec: &CardSpec, waits: bool) -> Result<(), Refusal> {
    let wanting = wanting(facts);
    let is_met = |rule: &&Cadence| {
        rule.topic.covers(spec) && (!waits || matches!(rule.pace, Pace::EveryNth(_)))
    };
    if wanting.iter().any(is_met) {
        return Ok(());
    }
    if let Some(rule) = wanting.first() {
        return Err(Refusal::CadenceWants {
            rule: rule.text.clone(),
            topic: rule.topic.clone(),
        });
    }
    let holds_back = |rule: &&Cadence| match &rule.pace {
        _ if rule.topic.covers(spec) => false,
        Pace::ClosesWithin { waiting, .. } => waiting.as_ref().is_none_or(|it| it.covers(spec)),
        Pace::EveryNth(_) => false,
    };
    match overdue(facts).find(holds_back) {
        Some(rule) => Err(Refusal::CadenceOverdue {
            rule: rule.text.clone(),
            topic: rule.topic.clone(),
        }),
        None => Ok(()),
    }
}

/// Whether the card would meet a deadline that is drawing near, and so should go first.
pub(super) fn is_pressing(facts: &Facts, spec: &CardSpec) -> bool {
    in_force(facts).any(|rule| rule.topic.covers(spec) && time_used(facts, rule) >= 0.5)
}

fn is_its_turn(facts: &Facts, rule: &Cadence) -> bool {
    let Pace::EveryNth(nth) = rule.pace else {
        return false;
    };
    let is_new_work =
        |card: &&Card| card.tick != 0 && card.replaces == 0 && card.spec().kind != premortem::KIND;
    let mut new_work: Vec<&Card> = facts.cards.iter().filter(is_new_work).collect();
    // An imported card is as new as the tick that admitted it.
    new_work.sort_by_key(|card| card.tick);
    let newest_first = new_work.into_iter().rev();
    let others = newest_first.take_while(|card| !rule.topic.covers(card.spec()));
    others.count() + 1 >= nth
}

/// The part of a rule's time that has passed since its last card closed: 1 is all of it.
fn time_used(facts: &Facts, rule: &Cadence) -> f64 {
    let Pace::ClosesWithin { time, .. } = rule.pace else {
        return 0.0;
    };
    let done = facts.with_status(Status::Done);
    let closings = done.filter(|card| rule.topic.covers(card.spec()));
    let closed_at = closings.map(|card| card.updated_at);
    let since = closed_at.fold(facts.state.started_at, i64::max);
    (facts.now - since) as f64 / millis(time) as f64
}

fn is_under_way(facts: &Facts, rule: &Cadence) -> bool {
    let columns = [Status::Ready, Status::Running, Status::Review];
    let mut cards = columns.into_iter().flat_map(|it| facts.with_status(it));
    cards.any(|card| rule.topic.covers(card.spec()))
}
