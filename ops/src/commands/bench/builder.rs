//! Builders with an instant model: from a ready card to its submission.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use client::{Board, Events};
use proto::Role;

use super::{
    Figures, Rig, Size, load, meter, script,
    stand_in::{Pace, StandIn, Visit},
};

pub(super) async fn bench(rig: &Rig, size: Size, figures: &mut Figures) -> Result<()> {
    let model = StandIn::start(Pace::Instant).await?;
    let (config, slots) = (&model.config, size.clients);
    rig.configure(&format!(
        "{config}model.concurrency = {slots}\nbuilder.slots = {slots}"
    ))?;
    rig.with(&[Role::Builder], true, async |owner| {
        let cycle = async |events: &mut Events, number| {
            let added = Instant::now();
            let id = load::add(owner, load::card(number)).await?.id;
            load::until_card(events, "submitted", |card| card == id).await?;
            Ok((id, number, added))
        };
        let mut clients = load::followers(owner, slots).await?;
        // Not timed: the builders are still starting.
        load::share(&mut clients, slots.into(), cycle).await?;
        let cycles = load::share(&mut clients, size.cards, cycle);
        let (cards, usage) = meter::during(&rig.pids(&["builder"]).await?, cycles).await?;
        let mut visits = HashMap::<u64, Vec<Visit>>::new();
        for visit in model.visits().await {
            visits.entry(visit.card).or_default().push(visit);
        }
        let (mut starts, mut steps) = (Vec::new(), Vec::new());
        for (id, number, added) in cards {
            check_submitted(rig, owner, id, number).await?;
            let visits = visits.get(&id).context("a card was built with no call")?;
            starts.extend(visits.first().map(|first| first.started - added));
            steps.extend(step_times(visits));
        }
        figures.add_load(&usage);
        figures.add_times("", "Ready card to first model request", starts);
        figures.add_times("step_", "Reply to next request, with a read", steps);
        Ok(())
    })
    .await
}

/// Only the steps that read a small file, whose tool takes next to nothing.
fn step_times(visits: &[Visit]) -> impl Iterator<Item = Duration> {
    let reads = visits
        .windows(2)
        .filter(|pair| pair[0].turn < script::BUILDER_READS);
    reads.map(|pair| pair[1].started - pair[0].answered)
}

async fn check_submitted(rig: &Rig, owner: &Board, id: u64, number: u32) -> Result<()> {
    let submission = owner.card(id).await?.card.and_then(|card| card.submission);
    let (commit, file) = (submission.unwrap_or_default().commit, load::file_of(number));
    let content = rig.store.read(&commit, &file).await?;
    ensure!(content.is_some(), "card {id} was submitted without {file}");
    Ok(())
}
