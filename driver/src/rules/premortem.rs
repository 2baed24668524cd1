//! The card that asks how the product will have failed.

use proto::{Card, CardSpec, Check, Status, TableCheck, check::Kind};

use super::{Facts, millis};

pub(crate) const KIND: &str = "premortem";

const COLUMNS: [&str; 3] = ["Cause", "Early sign", "Cheapest test"];

pub(super) fn due(facts: &Facts) -> Option<CardSpec> {
    let every = millis(facts.charter.premortem_every?);
    let earlier = facts.cards.iter().filter(|card| card.spec().kind == KIND);
    let is_open = |card: &Card| {
        use Status::{Ready, Review, Running, Todo};
        matches!(card.status(), Todo | Ready | Running | Review)
    };
    let written_at = earlier.clone().map(|card| card.created_at);
    let since = written_at.fold(facts.state.started_at, i64::max);
    if facts.now - since < every || earlier.clone().any(is_open) || facts.owner_spoke() {
        return None;
    }
    Some(card(facts))
}

pub(super) fn card(facts: &Facts) -> CardSpec {
    let path = format!("research/premortems/day-{}-{}.md", facts.day(), facts.tick);
    let body = include_str!("../../cards/premortem.md").replace("{path}", &path);
    let table = TableCheck {
        path,
        columns: COLUMNS.map(str::to_owned).into(),
        min: 3,
    };
    CardSpec {
        title: format!("Premortem of day {}", facts.day()),
        body,
        kind: KIND.to_owned(),
        checks: vec![Check::from(Kind::Table(table))],
        ..CardSpec::default()
    }
}
