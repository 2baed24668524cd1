//! What a review needs from the board, and what its checks leave on it.

use anyhow::Result;
use checks::{Observed, Records};
use client::{Answer, Board};
use proto::{CheckResult, CountCardsRequest, Entry, Role, Step, Urls};
use worker::{Lease, Workspace};

const UNVERIFIED_URLS_KEPT: usize = 50;

/// All that a review knows besides the card and the commits.
pub(crate) trait Background: Records + Sync {
    /// The steps of the attempt that made the submission.
    async fn builders_steps(&self, lease: &Lease) -> Result<Vec<Step>>;

    /// Readies the workspace that the critic's model is given.
    fn equip(&self, _: &mut Workspace) {}
}

pub(crate) struct BoardRecords(pub(crate) Board);

impl Background for BoardRecords {
    async fn builders_steps(&self, lease: &Lease) -> Result<Vec<Step>> {
        let attempts = self.0.card(lease.card.id).await?.attempts;
        let Some(attempt) = attempts
            .iter()
            .rfind(|attempt| attempt.role == Role::Builder.name())
        else {
            return Ok(Vec::new());
        };
        let transcript = self.0.transcript(attempt.id).await?;
        Ok(transcript.iter().filter_map(Entry::step).cloned().collect())
    }
}

impl Records for BoardRecords {
    async fn fetched(&self, urls: &[String]) -> Result<Vec<String>> {
        Ok(self
            .0
            .rpc()
            .find_fetched(Urls {
                urls: urls.to_vec(),
            })
            .await
            .answer()?
            .urls)
    }

    async fn proved_cards(&self, kind: &str) -> Result<u32> {
        let request = CountCardsRequest {
            kind: kind.to_owned(),
        };
        let proved = self.0.rpc().count_cards(request).await.answer()?.proved;
        Ok(u32::try_from(proved).unwrap_or(u32::MAX))
    }
}

/// The result, with its output stored as a blob.
pub(crate) async fn keep_result(lease: &Lease, observed: &Observed) -> Result<CheckResult> {
    let mut result = observed.result.clone();
    result.detail = proto::one_line(&lease.masker.mask(&result.detail), 1_000);
    result.unverified_urls.truncate(UNVERIFIED_URLS_KEPT);
    if result.exit_code.is_some() || !observed.output.is_empty() {
        result.output_blob = lease.keep("output.txt", &observed.output).await?.blob;
    }
    Ok(result)
}
