//! The claims of builders on other machines, for which the relay calls.

use proto::{Card, ClaimResponse, Empty, FIRST_HOST_TAG, Role, Slot};

use crate::{error::Result, tables::ClaimRow, txn::Txn};

impl Txn<'_> {
    pub(crate) fn find_claim(&mut self, slot: Slot) -> Result<ClaimResponse> {
        self.only(&[Role::Builder, Role::Owner], "look up a claim")?;
        let Some(claim) = self.tables.claim_of(Role::Builder, &slot.name)? else {
            return Ok(ClaimResponse::default());
        };
        let claim = self.describe_claim(
            claim.token,
            self.tables.card(claim.card_id)?,
            self.tables.attempt(claim.attempt_id)?,
        )?;
        Ok(ClaimResponse { claim: Some(claim) })
    }

    pub(crate) fn free_slot(&mut self, slot: Slot) -> Result<Empty> {
        self.only(&[Role::Owner], "free a slot")?;
        if let Some(claim) = self.tables.claim_of(Role::Builder, &slot.name)? {
            let mut card = self.tables.card(claim.card_id)?;
            let reason = format!("{} was revoked", slot.name);
            self.pause_by(Role::Board, &claim, &mut card, &reason)?;
        }
        Ok(Empty {})
    }

    /// A machine that falls silent is most likely cut off, and an outage costs no attempt.
    pub(super) fn free_if_cut_off(&mut self, claim: &ClaimRow) -> Result<()> {
        let limit = self.settings.machine_silence;
        if Slot::is_on_another_machine(&claim.slot) && self.silence.of(claim.token) >= limit {
            let limit = humantime::format_duration(limit);
            let reason = format!("{} was silent for {limit}", claim.slot);
            self.pause(claim, &mut self.tables.card(claim.card_id)?, &reason)?;
        }
        Ok(())
    }

    pub(super) fn keep_on_first_host(
        &mut self,
        claim: &ClaimRow,
        card: &mut Card,
        reason: &str,
    ) -> Result<()> {
        if !card.stays_on_first_host() {
            let tags = &mut card.spec.get_or_insert_default().tags;
            tags.push(FIRST_HOST_TAG.to_owned());
        }
        card.reason = format!("left to the first host by {}: {reason}", claim.slot);
        let reason = card.reason.clone();
        self.pause(claim, card, &reason)
    }
}
