//! Keeps the class of each attempt that went wrong, for `explain`.

use proto::{
    Card, CountSetbacksRequest, Entry, Phase, ReleaseRequest, Setback, SetbackCount, Step,
};

use super::jobs::traits;
use crate::{
    error::Result,
    rules::{
        limits::REASON_CHARS_MAX,
        trouble::{self, Diagnosis},
    },
    tables::ClaimRow,
    txn::Txn,
};

const WEEK_MILLIS: i64 = 7 * 24 * 3600 * 1000;

impl Txn<'_> {
    /// It writes the attempt and the run, so no older copy of either may be saved afterwards.
    pub(super) fn note_setback(
        &mut self,
        claim: &ClaimRow,
        card: &Card,
        (trouble, steps): Diagnosis,
        reason: &str,
    ) -> Result<()> {
        if !traits(card).is_explained {
            return Ok(());
        }
        let setback = Setback {
            trouble: trouble.into(),
            reason: text::one_line(reason, REASON_CHARS_MAX),
            at: self.now,
            attempt_id: claim.attempt_id,
            steps: steps as u32,
        };
        self.tables.index_setback(&setback, card.id)?;
        if let Some(mut run) = self.run_of(card)? {
            run.setback = Some(setback.clone());
            self.tables.save_run(&run)?;
        }
        let mut attempt = self.tables.attempt(claim.attempt_id)?;
        attempt.setback = Some(setback);
        self.tables.save_attempt(&mut attempt)
    }

    pub(super) fn note_release(
        &mut self,
        claim: &ClaimRow,
        card: &Card,
        request: &ReleaseRequest,
    ) -> Result<()> {
        let entries = self.tables.last_entries(claim.attempt_id)?;
        let steps: Vec<&Step> = entries.iter().filter_map(Entry::step).collect();
        let is_shipping = card.run_phase() == Some(Phase::Ship);
        match trouble::of_release(request.cause(), request.trouble(), is_shipping, &steps) {
            Some(diagnosis) => self.note_setback(claim, card, diagnosis, &request.reason),
            None => Ok(()),
        }
    }

    pub(crate) fn count_setbacks(&mut self, request: CountSetbacksRequest) -> Result<SetbackCount> {
        self.tables
            .count_setbacks(request.trouble(), self.now - WEEK_MILLIS)
    }
}
