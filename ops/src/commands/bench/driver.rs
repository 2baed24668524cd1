//! The driver with an instant model: from asking for a tick to its ledger line.

use std::time::Instant;

use anyhow::{Result, ensure};
use client::Events;
use project::{Service, Wants};
use proto::{Book, EventKind};

use super::{figures::Figures, load, rig::Rig, stand_in::StandIn};

pub(super) async fn bench(rig: &Rig) -> Result<Figures> {
    let model = StandIn::instant(rig).await?;
    rig.write_charter()?;
    let wants = Wants::only(&[Service::Driver]);
    rig.with(wants, async |owner| {
        let tick = async |events: &mut Events, _| {
            let asked = Instant::now();
            owner.open_tick().await?;
            load::until_card(events, EventKind::Note(Book::Ledger), |_| true).await?;
            Ok(asked.elapsed())
        };
        let mut clients = load::followers(owner, 1).await?;
        // Not timed: the driver is still starting.
        load::share(&mut clients, 1, tick).await?;
        let ticks = load::share(&mut clients, rig.size.cards, tick);
        let (ticks, mut figures) = rig.measure(&[Service::Driver], ticks).await?;
        let asked = model.visits().await.len().saturating_sub(1);
        let state = owner.get_charter_state().await?;
        ensure!(
            asked == ticks.len() && !state.last_tick_failed,
            "the model decided {asked} of {} ticks",
            ticks.len()
        );
        figures.add_times("", "Tick", ticks);
        Ok(figures)
    })
    .await
}
