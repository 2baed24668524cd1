//! A critic with an instant model: from a submission to its landing. Checks and git are real.

use std::{collections::HashMap, time::Instant};

use anyhow::{Context, Result};
use client::Events;
use project::{Service, Wants};
use proto::{CardEvent, EventKind, Role};
use repo::Edit;

use super::{figures::Figures, load, rig::Rig, stand_in::StandIn};

pub(super) async fn bench(rig: &Rig) -> Result<Figures> {
    StandIn::instant(rig).await?;
    let commits = commits_by_title(rig, rig.size.cards).await?;
    let wants = Wants::only(&[Service::Critic]).with_backlog();
    rig.with(wants, async |owner| {
        let builder = rig.join(Role::Builder).await?;
        let cycle = async |events: &mut Events, number| {
            owner.add_card(load::card(number)).await?;
            let claim = load::claim(&builder, &format!("bench-{number}")).await?;
            let claim = claim.context("the board gave no claim while a card was ready")?;
            let card = claim.card.unwrap_or_default();
            let commit = commits.get(&card.spec().title).context("a strange card")?;
            let submitted = Instant::now();
            load::submit(&builder, claim.token, commit).await?;
            load::until_card(events, EventKind::Card(CardEvent::Done), |id| id == card.id).await?;
            Ok(submitted.elapsed())
        };
        let mut clients = load::followers(owner, rig.size.clients).await?;
        let cycles = load::share(&mut clients, rig.size.cards, cycle);
        let (reviews, mut figures) = rig.measure(&[Service::Critic], cycles).await?;
        load::check_landed(rig).await?;
        figures.add_times("", "Submitted to landed", reviews);
        Ok(figures)
    })
    .await
}

async fn commits_by_title(rig: &Rig, cards: u32) -> Result<HashMap<String, String>> {
    let mut commits = HashMap::new();
    for number in 0..cards {
        let note = Edit::Write {
            path: load::file_of(number),
            content: b"All scale.\n".to_vec(),
        };
        let commit = rig.store.overlay(&rig.base, &[note]).await?;
        commits.insert(load::card(number).title, commit);
    }
    Ok(commits)
}
