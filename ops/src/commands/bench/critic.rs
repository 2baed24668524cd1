//! A critic with an instant model: from a submission to its landing. Checks and git are real.

use std::{collections::HashMap, time::Instant};

use anyhow::{Context, Result};
use client::Events;
use proto::Role;
use repo::Edit;

use super::{
    Figures, Rig, Size, load, meter,
    stand_in::{Pace, StandIn},
};

pub(super) async fn bench(rig: &Rig, size: Size, figures: &mut Figures) -> Result<()> {
    let model = StandIn::start(Pace::Instant).await?;
    rig.configure(&model.config)?;
    let commits = commits_by_title(rig, size.cards).await?;
    rig.with(&[Role::Critic], true, async |owner| {
        let builder = rig.join(Role::Builder).await?;
        let cycle = async |events: &mut Events, number| {
            load::add(owner, load::card(number)).await?;
            let claim = load::claim(&builder, &format!("bench-{number}")).await?;
            let claim = claim.context("the board gave no claim while a card was ready")?;
            let card = claim.card.unwrap_or_default();
            let commit = commits.get(&card.spec().title).context("a strange card")?;
            let submitted = Instant::now();
            load::submit(&builder, claim.token, commit).await?;
            load::until_card(events, "done", |id| id == card.id).await?;
            Ok(submitted.elapsed())
        };
        let mut clients = load::followers(owner, size.clients).await?;
        let cycles = load::share(&mut clients, size.cards, cycle);
        let (reviews, usage) = meter::during(&rig.pids(&["critic"]).await?, cycles).await?;
        load::check_landed(rig, size.cards).await?;
        figures.add_load(&usage);
        figures.add_times("", "Submitted to landed", reviews);
        Ok(())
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
