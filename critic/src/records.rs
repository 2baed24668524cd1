//! What checks need from the board, and what they leave on it.

use anyhow::Result;
use checks::{Observed, Records};
use client::{Answer, Board};
use proto::{CheckResult, CountCardsRequest, Urls};
use worker::Lease;

const UNVERIFIED_URLS_KEPT: usize = 50;

pub(crate) struct BoardRecords(pub(crate) Board);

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
