//! What a review needs from the board, and what its checks leave on it.

use anyhow::Result;
use checks::{Observed, Records};
use client::Board;
use proto::{Artifact, CheckResult, CountCardsRequest, Entry, Phase, Role, Step, Urls};
use tools::CommonTool;
use worker::ActiveClaim;
use workspace::Workspace;

const UNVERIFIED_URLS_KEPT: usize = 50;

/// All that a review knows besides the card and the commits.
pub(crate) trait Background: Records + Sync {
    /// The steps of the attempt that made the submission.
    async fn builders_steps(&self, claim: &ActiveClaim) -> Result<Vec<Step>>;

    /// Whether the grade has a say. It would tell a calibration's model which case is the faulty one.
    fn heeds_grade(&self) -> bool {
        true
    }

    /// Readies the workspace that the critic's model is given.
    fn equip(&self, _: &mut Workspace) {}
}

pub(crate) struct BoardRecords {
    board: Board,
    lacked_web: bool,
}

impl BoardRecords {
    pub(crate) fn new(claim: &ActiveClaim) -> BoardRecords {
        BoardRecords {
            board: claim.board.clone(),
            lacked_web: false,
        }
    }

    /// The web was out of reach if none is set up, or if the builder tried it and got no page.
    pub(crate) async fn for_review(claim: &ActiveClaim) -> Result<BoardRecords> {
        let mut records = BoardRecords::new(claim);
        if claim.card.run_phase() == Some(Phase::Research) {
            let steps = records.builders_steps(claim).await?;
            let is_in_vain = |step: &Step| match step.tool == CommonTool::WebSearch.name() {
                true => step.failed || checks::cited_urls(&step.output).is_empty(),
                false => step.failed && step.tool == CommonTool::FetchUrl.name(),
            };
            let got_no_page = steps.iter().all(|step| step.fetched.is_empty());
            records.lacked_web = !claim.config.sandbox.network
                || tools::search_engine(&claim.project, &claim.config)?.is_none()
                || (got_no_page && steps.iter().any(is_in_vain));
        }
        Ok(records)
    }
}

impl Background for BoardRecords {
    async fn builders_steps(&self, claim: &ActiveClaim) -> Result<Vec<Step>> {
        let attempts = self.board.card(claim.card.id).await?.attempts;
        let Some(attempt) = attempts
            .iter()
            .rfind(|attempt| attempt.role() == Some(Role::Builder))
        else {
            return Ok(Vec::new());
        };
        let transcript = self.board.transcript(attempt.id).await?;
        Ok(transcript.iter().filter_map(Entry::step).cloned().collect())
    }
}

impl Records for BoardRecords {
    fn lacked_web(&self) -> bool {
        self.lacked_web
    }

    async fn fetched(&self, urls: &[String]) -> Result<Vec<String>> {
        Ok(self
            .board
            .find_fetched(Urls {
                urls: urls.to_vec(),
            })
            .await?
            .urls)
    }

    async fn proved_cards(&self, kind: &str) -> Result<u32> {
        let request = CountCardsRequest {
            kind: kind.to_owned(),
        };
        let proved = self.board.count_cards(request).await?.proved;
        Ok(u32::try_from(proved).unwrap_or(u32::MAX))
    }
}

/// The result, with its output stored as a blob.
pub(crate) async fn keep_result(claim: &ActiveClaim, observed: &Observed) -> Result<CheckResult> {
    let mut result = observed.result.clone();
    result.detail = text::one_line(&claim.masker.mask(&result.detail), 1_000);
    result.unverified_urls.truncate(UNVERIFIED_URLS_KEPT);
    if result.exit_code.is_some() || !observed.output.is_empty() {
        result.output_blob = claim.keep(Artifact::OUTPUT, &observed.output).await?.blob;
    }
    Ok(result)
}
