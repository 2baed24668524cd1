//! The board, by column.

use digest::Facts;
use maud::{Markup, html};
use proto::{CardBrief, Column, Status};
use text::counted;

use super::parts::{Links, Tone, badge, empty, grade_badge, panel};

pub(super) fn board(facts: &Facts, links: Links) -> Markup {
    let columns = &facts.overview.columns;
    let total: u64 = columns.iter().map(|column| column.count).sum();
    if total == 0 {
        let hint = html! {
            "Start a run, add a card with " code { "pushloop card add" } ", or write "
            code { "CHARTER.md" } " and let the driver plan."
        };
        return panel("board", "Board", "", empty("No cards yet", hint));
    }
    let content =
        html! { div.columns.scrolls #columns { @for each in columns { (column(each, links)) } } };
    panel("board", "Board", &counted(total, "card"), content)
}

fn column(column: &Column, links: Links) -> Markup {
    let (status, unseen) = (
        column.status(),
        column.count.saturating_sub(column.cards.len() as u64),
    );
    html! {
        section.column.vacant[column.count == 0] data-status=(status) {
            h3 { (status) span.id { (column.count) } }
            ul.scrolls id={ "column-" (status) } {
                @for each in &column.cards { li { (card(each, status, links)) } }
                @if unseen > 0 { li.muted { "and " (unseen) " more" } }
            }
        }
    }
}

fn card(card: &CardBrief, status: Status, links: Links) -> Markup {
    let is_stuck = card.parked || status == Status::Blocked;
    html! {
        a.card href=[links.to(format!("/cards/{}", card.id))] {
            span.title { (card.title) }
            @if is_stuck { span.title.muted { (card.reason) } }
            span.row {
                span.id { "#" (card.id) " · " (card.kind) }
                @if card.parked { (badge(Tone::Warn, "parked")) }
                @if card.unproved { (badge(Tone::Warn, "not proved")) } @else { (grade_badge(card.grade())) }
                @if card.bounces > 0 && status != Status::Done { (badge(Tone::Bad, &counted(card.bounces, "bounce"))) }
            }
        }
    }
}
