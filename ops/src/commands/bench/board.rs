//! The board alone. Each client plays owner, builder and critic, so a cycle is six durable writes.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use client::Board;
use project::{Service, Wants};
use proto::{
    CardSpec, CheckResult, Claim, Judge, LandRequest, NotifyRequest, Outcome, RecordVerdictRequest,
    Role, Status, Verdict,
};

use super::{figures::Figures, load, rig::Rig};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const OPEN_CARDS: u32 = 200;
const LISTINGS: u32 = 20;
const FILLERS: u8 = 64;

/// A cycle leaves 7 events.
const NOTES_PER_OLD_CARD: u32 = 3;

struct Client {
    slot: String,
    owner: Board,
    builder: Board,
    critic: Board,
}

/// Clients share one connection for each role, as the tasks of one process do.
async fn clients(rig: &Rig, owner: &Board, count: u8) -> Result<Vec<Client>> {
    let builder = rig.join(Role::Builder).await?;
    let critic = rig.join(Role::Critic).await?;
    let clients = (0..count).map(|number| Client {
        slot: format!("bench-{number}"),
        owner: owner.clone(),
        builder: builder.clone(),
        critic: critic.clone(),
    });
    Ok(clients.collect())
}

impl Client {
    /// Returns how long the builder's claim took.
    async fn cycle(&self, spec: CardSpec) -> Result<Duration> {
        self.owner.add_card(spec).await?;
        let asked = Instant::now();
        let work = load::claim(&self.builder, &self.slot).await?;
        let claim_time = asked.elapsed();
        let work = work.context("the board gave no claim while a card was ready")?;
        load::submit(&self.builder, work.token, COMMIT).await?;
        let review = loop {
            match load::claim(&self.critic, &self.slot).await? {
                Some(review) => break review,
                // Another client holds the branch.
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        };
        self.accept(review).await?;
        Ok(claim_time)
    }

    async fn accept(&self, review: Claim) -> Result<()> {
        let card = review.card.unwrap_or_default();
        let checks = card.spec.unwrap_or_default().checks;
        let results = checks.into_iter().map(|check| CheckResult {
            check: Some(check),
            outcome: Outcome::Passed.into(),
            ..CheckResult::default()
        });
        let verdict = Some(Verdict {
            accept: true,
            proved: true,
            judge: Judge::Model.into(),
            submission: COMMIT.to_owned(),
            candidate: COMMIT.to_owned(),
            results: results.collect(),
            ..Verdict::default()
        });
        let (token, commit, rpc) = (review.token, COMMIT.to_owned(), &self.critic);
        let verdict = RecordVerdictRequest { token, verdict };
        rpc.record_verdict(verdict).await?;
        rpc.land(LandRequest { token, commit }).await?;
        Ok(())
    }
}

/// As a run's cards have, so that reviews need not wait for each other.
fn on_own_branch(number: u32) -> CardSpec {
    CardSpec {
        branch: format!("pushloop/bench-{number}"),
        ..load::card(number)
    }
}

/// Gives the board a history.
pub(super) async fn fill(rig: &Rig, cards: u32) -> Result<()> {
    if cards == 0 {
        return Ok(());
    }
    let old_card = async |client: &mut Client, number| {
        client.cycle(on_own_branch(number)).await?;
        for _ in 0..NOTES_PER_OLD_CARD {
            let note = NotifyRequest {
                card_id: 1,
                text: "A line in the log.".to_owned(),
            };
            client.builder.notify(note).await?;
        }
        Ok(())
    };
    rig.with(Wants::default(), async |owner| {
        let mut clients = clients(rig, owner, FILLERS).await?;
        load::share(&mut clients, cards, old_card).await.map(drop)
    })
    .await
}

pub(super) async fn bench(rig: &Rig, one_branch: bool) -> Result<Figures> {
    let spec = if one_branch {
        load::card
    } else {
        on_own_branch
    };
    rig.with(Wants::default(), async |owner| {
        let mut clients = clients(rig, owner, rig.size.clients).await?;
        let done_before = load::count(owner, Status::Done).await?;
        let cycles = load::share(&mut clients, rig.size.cards, async |client, number| {
            client.cycle(spec(number)).await
        });
        let (claims, mut figures) = rig.measure(&[Service::Board], cycles).await?;
        let done = load::count(owner, Status::Done).await? - done_before;
        ensure!(
            done == u64::from(rig.size.cards) && owner.open_cards().await?.is_empty(),
            "{done} of {} cards are done",
            rig.size.cards
        );
        figures.add_times("", "Claim", claims);
        let label = format!("Listing {OPEN_CARDS} open cards");
        figures.add_times("list_", &label, list_open_cards(owner).await?);
        Ok(figures)
    })
    .await
}

async fn list_open_cards(owner: &Board) -> Result<Vec<Duration>> {
    for number in 0..OPEN_CARDS {
        owner.add_card(load::card(number)).await?;
    }
    load::share(&mut [owner], LISTINGS, async |owner, _| {
        let asked = Instant::now();
        let listed = owner.open_cards().await?.len();
        ensure!(listed == OPEN_CARDS as usize, "{listed} cards were listed");
        Ok(asked.elapsed())
    })
    .await
}
