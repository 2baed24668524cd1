//! One run, with each phase's evidence.

use evidence::{History, amounts};
use maud::{Markup, html};
use proto::PhaseRecord;
use text::printable;

use super::{
    parts::{Links, explanation, panel, phase_badge, proof},
    rail::{ending, phase_name, rail},
};

pub(crate) fn run(history: &History) -> Markup {
    let run = &history.run;
    html! {
        div.stack #run data-live {
            div.heading {
                p.eyebrow { a href="/" { "Overview" } " / Run " (run.id()) }
                h1 { (printable(&run.spec().goal)) }
                div.row { (phase_badge(run.phase())) code { (run.spec().branch) } span.muted { (run.spec().mode) } }
                @if let Some(found) = &run.proof { (proof(found)) }
            }
            section.panel.padded { (rail(run, Links::Live)) (ending(run)) }
            (explanation(&history.explain()))
            @for record in run.phases.iter().filter(|record| record.started_at != 0) {
                (phase(history, record))
            }
        }
    }
}

fn phase(history: &History, record: &PhaseRecord) -> Markup {
    let (phase, spec) = (record.phase(), history.run.spec());
    let card = history.card(phase);
    let content = html! {
        dl.padded {
            dt { "Gate" } dd { (evidence::gate(spec, phase)) }
            dt { "Spent" } dd { (amounts(record.spent.unwrap_or_default(), spec.priced)) }
            dt { "Share" } dd { (amounts(record.budget.unwrap_or_default(), spec.priced)) }
            dt { "Evidence" }
            dd.row {
                @if let Some(card) = card { a href={ "/cards/" (card.id) } { "Attempts and steps" } }
                @for artifact in history.artifacts(phase) { a href={ "/blobs/" (artifact.blob) } { (artifact.name) } }
            }
        }
    };
    panel(&phase.to_string(), phase_name(phase), "", content)
}
