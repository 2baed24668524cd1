//! What a machine says about its own work is checked before the board records it.

use anyhow::{Result, ensure};
use bytes::Bytes;
use charter::When;
use futures_util::future::join_all;
use proto::{AppendRequest, Artifact, Cause, ReleaseRequest, ReserveRequest, entry::Kind};
use web::Fetcher;
use worker::ActiveClaim;

use super::calls::Call;

/// An honest step has the page that was asked for, and the one that it led to.
const FETCHED_PER_STEP_MAX: usize = 2;
const CALL_USD_MAX: f64 = 100.0;
const EVIDENCE_PER_STEP_MAX: usize = 8;

impl Call<'_> {
    pub(super) async fn reserve(&self, request: ReserveRequest) -> Result<Bytes> {
        self.own_claim(request.token).await?;
        check_cost(request.worst_case.and_then(|spend| spend.usd))?;
        self.forward(request).await
    }

    pub(super) async fn append(&self, mut request: AppendRequest) -> Result<Bytes> {
        let claim = self.own_claim(request.token).await?;
        match request.entry.as_mut().and_then(|entry| entry.kind.as_mut()) {
            Some(Kind::Reply(reply)) => check_cost(reply.cost_usd)?,
            Some(Kind::Step(step)) => {
                step.fetched = confirm_fetched(&claim, &step.fetched).await?;
                step.evidence.truncate(EVIDENCE_PER_STEP_MAX);
                for artifact in &mut step.evidence {
                    mask_evidence(&claim, artifact).await?;
                }
            }
            _ => {}
        }
        self.forward(request).await
    }

    pub(super) async fn release(&self, mut request: ReleaseRequest) -> Result<Bytes> {
        let claim = self.own_claim(request.token).await?;
        let grants = claim.charter()?.unwrap_or_default().grants;
        let may_need_ours = !request.missing_credential.is_empty()
            || grants.iter().any(|grant| grant.when == When::Builder);
        request.set_cause(match request.cause() {
            // The machine's own kill switch stops the machine, and no run.
            Cause::Stopped if !claim.project.is_stopped() => Cause::Shutdown,
            Cause::Blocked if may_need_ours => Cause::NeedsFirstHost,
            Cause::NoModel if claim.run.is_some() => Cause::NeedsFirstHost,
            cause => cause,
        });
        self.forward(request).await
    }
}

/// Less than nothing, or no number, would lift the ceilings for everyone, and a vast sum would close them.
fn check_cost(usd: Option<f64>) -> Result<()> {
    let is_amount = usd.is_none_or(|usd| (0.0..=CALL_USD_MAX).contains(&usd));
    ensure!(
        is_amount,
        "a call must cost between 0 and {CALL_USD_MAX} USD"
    );
    Ok(())
}

/// A citation counts because the harness fetched it, and only this host's word will do for that.
async fn confirm_fetched(claim: &ActiveClaim, urls: &[String]) -> Result<Vec<String>> {
    if urls.is_empty() {
        return Ok(Vec::new());
    }
    let fetcher = Fetcher::new(&claim.config.web.allow_hosts)?;
    let confirmations = urls.iter().take(FETCHED_PER_STEP_MAX).map(async |url| {
        let page = fetcher.fetch(url).await.ok()?;
        (200..300).contains(&page.status).then(|| url.clone())
    });
    Ok(join_all(confirmations)
        .await
        .into_iter()
        .flatten()
        .collect())
}

/// The machine could not mask the secrets that it was never given.
async fn mask_evidence(claim: &ActiveClaim, artifact: &mut Artifact) -> Result<()> {
    let content = claim.board.blob(&artifact.blob).await?;
    if claim.masker.find(&content).is_some() {
        *artifact = claim
            .keep(&artifact.name, &String::from_utf8_lossy(&content))
            .await?;
    }
    Ok(())
}
