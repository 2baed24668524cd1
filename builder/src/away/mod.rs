//! A builder on another machine. It works like any other, through the first host's relay.

mod commits;
mod link;

use anyhow::Result;
use service::Service;
use worker::ActiveClaim;

pub(crate) use commits::{deliver, fetch_start};
use link::Link;
pub(crate) use link::REVOKED;

/// Works until it is shut down, or the first host will have no more of it.
pub(crate) async fn work(
    service: &Service,
    handle: impl AsyncFn(&ActiveClaim) -> Result<()>,
) -> Result<()> {
    let link = Link::default();
    let while_linked = async |claim: &ActiveClaim| {
        // The last pulse may be from before a `resume`, and would stop a run that began since.
        link.until_heard().await;
        let (cause, reason) = tokio::select! {
            biased;
            halt = link.until_halted() => halt,
            result = handle(claim) => return result,
        };
        // The commands and the model call have ended. This waits for the first host, if need be.
        claim.release(cause, &reason).await
    };
    let working = async {
        match service
            .shutdown
            .run_until_cancelled(link.until_heard())
            .await
        {
            Some(()) => worker::work(service, while_linked).await,
            None => Ok(()),
        }
    };
    tokio::select! {
        ended = working => ended,
        refusal = link.keep_up(service) => Err(refusal),
    }
}
