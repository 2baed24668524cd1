//! One attempt at a card.

use anyhow::{Result, bail};
use checks::SuiteRun;
use proto::{Submission, finish::Kind};
use repo::{Merge, Store};
use tools::{Access, Toolbox};
use worker::{Lease, Workspace};

use crate::{
    away, charter_tools::CharterTools, guided::Guidance, hand_in::HandIn, opening, outside, testing,
};

/// Where an attempt begins.
pub(crate) struct Start {
    /// The branch as it stands without this card.
    pub(crate) tip: String,
    /// The card's last submission, if any, merged with the tip.
    pub(crate) work: Merge,
}

/// `None` means that the claim has been ended with nothing to submit.
pub(crate) async fn build(lease: &Lease) -> Result<Option<Submission>> {
    let workspace = Workspace::open(&lease.project, &lease.config, &lease.attempt.slot).await?;
    let start = start(lease, &workspace.store).await?;
    let is_resumed = workspace.holds(lease.attempt.id);
    if !is_resumed {
        workspace
            .start(lease.attempt.id, &start.work.commit)
            .await?;
    }
    let hand_in = HandIn {
        lease,
        workspace: &workspace,
        start: &start,
        charter: CharterTools::of(lease, &workspace)?,
    };
    let mut tools = Toolbox::new(
        lease,
        &workspace,
        &start.work.commit,
        Access::Build,
        hand_in,
    )?;
    let finish = if lease.config.builder.has_agent() {
        let attempt = outside::Attempt {
            lease,
            workspace: &workspace,
            start: &start,
            tools,
        };
        attempt.run().await?
    } else {
        if let (Some(command), Some(usual)) =
            (testing::command(&lease.card), testing::usual_time(lease))
        {
            let failing = testing::failing_at_start(lease).unwrap_or_default();
            let at_start = SuiteRun::that_failed(failing);
            let is_untouched = !is_resumed && start.work.commit == start.tip;
            tools.watch_tests(&command, usual, is_untouched.then_some(at_start));
        }
        let open = async |room| opening::write(lease, &workspace, &start, room).await;
        let guide = Guidance {
            lease,
            workspace: &workspace,
            start: &start,
        };
        lease.run_agent(tools, open, guide).await?
    };
    match finish.and_then(|finish| finish.kind) {
        None => Ok(None),
        Some(Kind::Submission(submission)) => Ok(Some(submission)),
        Some(Kind::GaveUp(why)) => lease.give_up(why).await.map(|()| None),
        Some(_) => bail!("a builder's transcript ends like another role's"),
    }
}

pub(crate) async fn start(lease: &Lease, store: &Store) -> Result<Start> {
    if lease.is_on_another_machine() {
        return away::fetch_start(lease, store).await;
    }
    let tip = worker::branch_tip(lease, store).await?;
    let tip = worker::with_owner_commits(lease, store, &tip).await?;
    let earlier = lease
        .card
        .submission
        .as_ref()
        .map_or(&tip, |submission| &submission.commit);
    let work = store.merge(earlier, &tip, "Merge the branch's tip").await?;
    Ok(Start { tip, work })
}
