//! What the benches do to a board.

use std::cell::Cell;

use anyhow::{Context, Result, bail, ensure};
use client::{Board, Events};
use futures_util::future::try_join_all;
use proto::{
    CardEvent, CardSpec, Check, Claim, ClaimRequest, CountCardsRequest, EventKind, Status,
    Submission, SubmitRequest, check::Kind,
};

use super::rig::{BRANCH, Rig};

/// Does the cycles `0..count`, each on the first client that is free.
pub(super) async fn share<C, T>(
    clients: &mut [C],
    count: u32,
    cycle: impl AsyncFn(&mut C, u32) -> Result<T>,
) -> Result<Vec<T>> {
    let next = Cell::new(0);
    let work = async |client: &mut C| {
        let mut results = Vec::new();
        while next.get() < count {
            results.push(cycle(client, next.replace(next.get() + 1)).await?);
        }
        anyhow::Ok(results)
    };
    let results = try_join_all(clients.iter_mut().map(work)).await?;
    Ok(results.into_iter().flatten().collect())
}

/// The file that card `number` asks for.
pub(super) fn file_of(number: u32) -> String {
    format!("notes/{number}.txt")
}

pub(super) fn card(number: u32) -> CardSpec {
    let file = file_of(number);
    CardSpec {
        title: format!("Write {file}"),
        body: "Read the first parts of the library and note what they have in common, so that \
               the next part can follow the same pattern. Keep the note short, name each \
               function that you looked at, and change no code."
            .to_owned(),
        checks: vec![Check {
            kind: Some(Kind::Command(format!("test -f {file}"))),
        }],
        ..CardSpec::default()
    }
}

pub(super) async fn claim(worker: &Board, slot: &str) -> Result<Option<Claim>> {
    let request = ClaimRequest {
        slot: slot.to_owned(),
        backlog: true,
        ..ClaimRequest::default()
    };
    Ok(worker.claim(request).await?.claim)
}

pub(super) async fn submit(builder: &Board, token: u64, commit: &str) -> Result<()> {
    let submission = Some(Submission {
        commit: commit.to_owned(),
        summary: "The note is written.".to_owned(),
        ..Submission::default()
    });
    let request = SubmitRequest { token, submission };
    builder.submit(request).await?;
    Ok(())
}

/// Waits for this to happen to any of the cards that `is_ours` picks. A setback ends the bench.
pub(super) async fn until_card(
    events: &mut Events,
    kind: EventKind,
    is_ours: impl Fn(u64) -> bool,
) -> Result<()> {
    use CardEvent::{Blocked, Bounced, Released};
    loop {
        let event = events.next().await?;
        if let Some(EventKind::Card(Released | Bounced | Blocked)) = event.kind() {
            bail!("the work went wrong: {}", event.summary);
        }
        if event.is(kind) && is_ours(event.card_id) {
            return Ok(());
        }
    }
}

pub(super) async fn followers(owner: &Board, count: u8) -> Result<Vec<Events>> {
    try_join_all((0..count).map(|_| Events::follow(owner, None))).await
}

/// Has the real roles take the cards to `done`, and checks that each is on the branch.
pub(super) async fn work_backlog(rig: &Rig, owner: &Board) -> Result<()> {
    let cards = rig.size.cards;
    let mut events = Events::follow(owner, None).await?;
    for number in 0..cards {
        owner.add_card(card(number)).await?;
    }
    for _ in 0..cards {
        until_card(&mut events, EventKind::Card(CardEvent::Done), |_| true).await?;
    }
    check_landed(rig).await
}

pub(super) async fn check_landed(rig: &Rig) -> Result<()> {
    let tip = rig.store.tip(BRANCH).await?.context("the branch is gone")?;
    let paths = rig.store.paths(&tip).await?;
    let mut files = (0..rig.size.cards).map(file_of);
    let missing = files.find(|file| !paths.contains(file));
    ensure!(missing.is_none(), "{missing:?} never reached the branch");
    Ok(())
}

pub(super) async fn count(owner: &Board, status: Status) -> Result<u64> {
    let request = CountCardsRequest::default();
    let counts = owner.count_cards(request).await?;
    let count = counts.by_status.get(&status.to_string());
    Ok(count.copied().unwrap_or(0))
}
