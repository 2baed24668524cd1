//! The driver with an instant model: from asking for a tick to its ledger line.

use std::time::Instant;

use anyhow::{Result, ensure};
use client::{Answer, Events};
use proto::{Book, Empty, Role};

use super::{
    Figures, Rig, Size, load, meter,
    stand_in::{Pace, StandIn},
};

pub(super) async fn bench(rig: &Rig, size: Size, figures: &mut Figures) -> Result<()> {
    let model = StandIn::start(Pace::Instant).await?;
    rig.configure(&model.config)?;
    rig.write_charter()?;
    rig.with(&[Role::Driver], false, async |owner| {
        let tick = async |events: &mut Events, _| {
            let asked = Instant::now();
            owner.rpc().open_tick(Empty {}).await.answer()?;
            load::until_card(events, &Book::Ledger.to_string(), |_| true).await?;
            Ok(asked.elapsed())
        };
        let mut clients = load::followers(owner, 1).await?;
        // Not timed: the driver is still starting.
        load::share(&mut clients, 1, tick).await?;
        let ticks = load::share(&mut clients, size.cards, tick);
        let (ticks, usage) = meter::during(&rig.pids(&["driver"]).await?, ticks).await?;
        let asked = model.visits().await.len().saturating_sub(1);
        let state = owner.rpc().get_charter_state(Empty {}).await.answer()?;
        ensure!(
            asked == ticks.len() && !state.last_tick_failed,
            "the model decided {asked} of {} ticks",
            ticks.len()
        );
        figures.add_load(&usage);
        figures.add_times("", "Tick", ticks);
        Ok(())
    })
    .await
}
