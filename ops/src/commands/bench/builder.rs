//! Builders with an instant model: from a ready card to its submission.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use client::{Board, Events};
use project::{Service, Wants};
use proto::{CardEvent, EventKind};

use super::{
    figures::Figures,
    load,
    rig::Rig,
    script,
    stand_in::{Pace, StandIn, Visit},
};

pub(super) async fn bench(rig: &Rig) -> Result<Figures> {
    let slots = rig.size.clients;
    let keys = format!("model.concurrency = {slots}\nbuilder.slots = {slots}");
    let model = StandIn::start(rig, Pace::Instant, &keys).await?;
    let wants = Wants::only(&[Service::Builder]).with_backlog();
    rig.with(wants, async |owner| {
        let cycle = async |events: &mut Events, number| {
            let added = Instant::now();
            let id = owner.add_card(load::card(number)).await?.id;
            load::until_card(events, EventKind::Card(CardEvent::Submitted), |card| {
                card == id
            })
            .await?;
            Ok((id, number, added))
        };
        let mut clients = load::followers(owner, slots).await?;
        // Not timed: the builders are still starting.
        load::share(&mut clients, slots.into(), cycle).await?;
        let cycles = load::share(&mut clients, rig.size.cards, cycle);
        let (cards, mut figures) = rig.measure(&[Service::Builder], cycles).await?;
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
        figures.add_times("", "Ready card to first model request", starts);
        figures.add_times("step_", "Reply to next request, with a read", steps);
        Ok(figures)
    })
    .await
}

/// Only the steps that read a small file, whose tool takes next to nothing.
fn step_times(visits: &[Visit]) -> impl Iterator<Item = Duration> {
    let reads = visits
        .windows(2)
        .filter(|pair| pair[0].step < script::BUILDER_READS);
    reads.map(|pair| pair[1].started - pair[0].answered)
}

async fn check_submitted(rig: &Rig, owner: &Board, id: u64, number: u32) -> Result<()> {
    let submission = owner.card(id).await?.card.and_then(|card| card.submission);
    let (commit, file) = (submission.unwrap_or_default().commit, load::file_of(number));
    let content = rig.store.read(&commit, &file).await?;
    ensure!(content.is_some(), "card {id} was submitted without {file}");
    Ok(())
}
