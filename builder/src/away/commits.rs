//! Commits come from the first host, and go back to it, as bundles in the blob store.

use anyhow::{Result, ensure};
use client::Refused;
use proto::{DeliverRequest, FetchStartRequest, Receipt, relay_client::RelayClient};
use repo::{Merge, Store};
use worker::ActiveClaim;

use crate::{
    commit_guard::{DELIVERY_BYTES_MAX, Refusal},
    start::Start,
};

pub(crate) async fn fetch_start(claim: &ActiveClaim, store: &Store) -> Result<Start> {
    let request = FetchStartRequest {
        token: claim.token,
        has: store.received().await?,
    };
    let mut relay = RelayClient::new(claim.board.transport());
    let start = relay.fetch_start(request).await;
    let start = start.map_err(Refused::from)?.into_inner();
    let mut bundle = Vec::new();
    for piece in &start.bundle {
        bundle.extend(claim.board.blob(piece).await?);
    }
    tracing::info!("received a bundle of {} bytes", bundle.len());
    store.receive(bundle, &start.commit, &start.shallow).await?;
    Ok(Start {
        tip: start.tip,
        work: Merge {
            commit: start.commit,
            conflicts: start.conflicts,
        },
    })
}

/// The first host's commit of the same files, or why it refused them.
pub(crate) async fn deliver(
    claim: &ActiveClaim,
    store: &Store,
    start: &Start,
    commit: &str,
) -> Result<Result<String, Vec<String>>> {
    // As one commit, so that what an earlier delivery was refused for does not travel again.
    let base = &start.work.commit;
    let work = store.squash(base, commit, "Work to deliver").await?;
    ensure!(
        work.conflicts.is_empty(),
        "the work no longer fits the commit that it began from"
    );
    let bundle = store
        .bundle(&work.commit, std::slice::from_ref(base))
        .await?;
    if bundle.len() > DELIVERY_BYTES_MAX {
        return Ok(Err(vec![Refusal::TooMuch.to_string()]));
    }
    tracing::info!("delivering a bundle of {} bytes", bundle.len());
    let request = DeliverRequest {
        token: claim.token,
        bundle: claim.board.put_blob(&bundle).await?,
        commit: work.commit,
    };
    let mut relay = RelayClient::new(claim.board.transport());
    let receipt = relay.deliver(request).await.map_err(Refused::from)?;
    let Receipt { commit, refusals } = receipt.into_inner();
    Ok(if refusals.is_empty() {
        Ok(commit)
    } else {
        Err(refusals)
    })
}
