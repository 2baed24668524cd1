//! Giving out claims, and keeping them alive.

use std::time::Duration;

use project::STOP_REASON;
use prost::Message;
use proto::{
    Attempt, Card, CardEvent, Claim, ClaimRequest, ClaimResponse, Empty, Role, Slot, SubmitRequest,
    Token,
};

use super::{jobs::traits, releases::PAUSED};
use crate::{
    error::Result,
    rules::{
        Refusal,
        claiming::Claimant,
        guard::{Move, State},
        limits::{RESTARTS_MAX, SUBMISSION_BYTES_MAX, at_most},
    },
    tables::ClaimRow,
    txn::Txn,
};

const HEARTBEAT_MAX: Duration = Duration::from_secs(1);
const ANSWERS_KEPT_MILLIS: i64 = 7 * 24 * 3600 * 1000;

impl Txn<'_> {
    /// The claim and its card, if the token is the newest and the caller's own.
    pub(super) fn own_claim(&mut self, token: u64) -> Result<(ClaimRow, Card)> {
        let claim = self.tables.claim_with(token)?.ok_or(Refusal::StaleToken)?;
        if claim.role != self.caller {
            let action = "use another role's claim";
            return Err(Refusal::NotYours {
                role: self.caller,
                action,
            }
            .into());
        }
        self.silence.hear(token);
        let card = self.tables.card(claim.card_id)?;
        Ok((claim, card))
    }

    pub(crate) fn claim(&mut self, request: ClaimRequest) -> Result<ClaimResponse> {
        self.take(request, false)
    }

    pub(crate) fn claim_landing(&mut self, request: ClaimRequest) -> Result<ClaimResponse> {
        self.take(request, true)
    }

    fn take(&mut self, request: ClaimRequest, takes_only_landings: bool) -> Result<ClaimResponse> {
        self.only(&[Role::Driver, Role::Builder, Role::Critic], "claim a card")?;
        let mut claimant = Claimant {
            role: self.caller,
            takes_backlog: request.backlog,
            takes_only_landings,
            is_on_another_machine: Slot::is_on_another_machine(&request.slot),
            busy_branches: Vec::new(),
        };
        if let Some(claim) = self.take_back(&request, &claimant)? {
            return Ok(ClaimResponse { claim: Some(claim) });
        }
        claimant.takes_backlog &= !(self.caller == Role::Builder && self.is_day_spent());
        claimant.busy_branches = self.tables.branches_under_review()?;
        let claim = self.take_next(&request, &claimant)?;
        Ok(ClaimResponse { claim })
    }

    /// A slot that asks while it holds a claim has been restarted.
    fn take_back(&mut self, request: &ClaimRequest, claimant: &Claimant) -> Result<Option<Claim>> {
        let Some(claim) = self.tables.claim_of(self.caller, &request.slot)? else {
            return Ok(None);
        };
        let mut card = self.tables.card(claim.card_id)?;
        if !claimant.wants(&card, traits(&card)) {
            let reason = match claimant.takes_only_landings {
                true => STOP_REASON,
                false => "only runs are being worked",
            };
            self.pause(&claim, &mut card, reason)?;
            return Ok(None);
        }
        let restarts = claim.restarts + 1;
        if restarts >= RESTARTS_MAX {
            let reason = format!(
                "{} restarted {restarts} times without a new step",
                request.slot
            );
            self.fail(&mut card, Role::Board, &reason)?;
            return Ok(None);
        }
        self.tables.delete_claim(claim.token)?;
        self.turns.leave(claim.token);
        self.card_event(&card, CardEvent::Resumed, &request.slot)?;
        let attempt = self.tables.attempt(claim.attempt_id)?;
        self.grant(card, attempt, restarts).map(Some)
    }

    fn take_next(&mut self, request: &ClaimRequest, claimant: &Claimant) -> Result<Option<Claim>> {
        let suits = |card: &Card| claimant.may_claim(card, traits(card), self.now);
        let next = match self.left_unfinished(request)?.filter(suits) {
            Some(card) => Some(card),
            None => self.tables.first_in_queue(self.caller, suits)?,
        };
        let Some(mut card) = next else {
            return Ok(None);
        };
        if self.must_yield(&card)? {
            return Ok(None);
        }
        let paused = self.tables.last_attempt(card.id)?;
        let paused = paused.filter(|last| is_paused_for(last, request));
        let mut attempt = match paused {
            Some(paused) => Attempt {
                ended_at: 0,
                outcome: String::new(),
                ..paused
            },
            None => self.new_attempt(&card, &request.slot)?,
        };
        self.tables.save_attempt(&mut attempt)?;
        if self.caller == Role::Builder {
            card.attempts += 1;
        }
        self.move_card(&mut card, Move::Claim, self.caller, &request.slot)?;
        self.grant(card, attempt, 0).map(Some)
    }

    /// The card whose half-done work is in this builder's workspace. Any other would wipe that.
    fn left_unfinished(&self, request: &ClaimRequest) -> Result<Option<Card>> {
        if self.caller != Role::Builder || request.holds_attempt == 0 {
            return Ok(None);
        }
        let attempt = self.tables.find_attempt(request.holds_attempt)?;
        let Some(paused) = attempt.filter(|it| is_paused_for(it, request)) else {
            return Ok(None);
        };
        let card = self.tables.card(paused.card_id)?;
        Ok((self.tables.last_attempt(card.id)? == Some(paused)).then_some(card))
    }

    fn new_attempt(&self, card: &Card, slot: &str) -> Result<Attempt> {
        let phase = match self.run_of(card)? {
            Some(run) => run.phase().to_string(),
            None => card.spec().phase.clone(),
        };
        Ok(Attempt {
            card_id: card.id,
            role: self.caller.to_string(),
            slot: slot.to_owned(),
            phase,
            started_at: self.now,
            ..Attempt::default()
        })
    }

    fn grant(&mut self, card: Card, attempt: Attempt, restarts: u32) -> Result<Claim> {
        let token = self.tables.insert_claim(&attempt, restarts)?;
        self.silence.hear(token);
        self.describe_claim(token, card, attempt)
    }

    pub(super) fn describe_claim(&self, token: u64, card: Card, attempt: Attempt) -> Result<Claim> {
        let heartbeat = (self.settings.stale_after / 5).min(HEARTBEAT_MAX);
        Ok(Claim {
            token,
            attempt: Some(attempt),
            run: self.run_of(&card)?,
            comments: self.tables.comments(card.id)?,
            landing: State::of(&card) == State::Landing,
            card: Some(card),
            heartbeat_millis: heartbeat.as_millis() as u64,
            house_rules: None,
        })
    }

    pub(crate) fn heartbeat(&mut self, request: Token) -> Result<Empty> {
        self.own_claim(request.token).map(|_| Empty {})
    }

    pub(crate) fn submit(&mut self, request: SubmitRequest) -> Result<Empty> {
        let (claim, mut card) = self.own_claim(request.token)?;
        let submission = request
            .submission
            .filter(|submission| !submission.commit.is_empty());
        let mut submission =
            submission.ok_or(Refusal::Invalid("a submission needs a commit".into()))?;
        // The work builds on the last submission, whose changes to tests are still in it.
        if let Some(last) = card
            .submission
            .as_ref()
            .filter(|_| submission.test_changes.is_empty())
        {
            submission.test_changes = last.test_changes.clone();
        }
        at_most(
            "the submission, in bytes,",
            submission.encoded_len(),
            SUBMISSION_BYTES_MAX,
        )?;
        let mut attempt = self.tables.attempt(claim.attempt_id)?;
        attempt.submission = Some(submission.clone());
        self.tables.save_attempt(&mut attempt)?;
        if let Some(mut run) = self
            .run_of(&card)?
            .filter(|_| !submission.pr_url.is_empty())
        {
            run.pr_url = submission.pr_url.clone();
            self.tables.save_run(&run)?;
        }
        let summary = submission.summary.clone();
        card = Card {
            submission: Some(submission),
            stalls: 0,
            reason: String::new(),
            ..card
        };
        self.move_card(&mut card, Move::Submit, self.caller, &summary)?;
        Ok(Empty {})
    }

    /// Does what time alone makes due. `awake` is how long the board has run since the last one.
    pub(crate) fn sweep(&mut self, awake: Duration) -> Result<()> {
        let claims = self.tables.claims()?;
        let live: Vec<u64> = claims.iter().map(|claim| claim.token).collect();
        self.silence.advance(live.iter().copied(), awake);
        self.sweep_turns(&live, awake);
        let stale_after = self.settings.stale_after;
        for claim in claims {
            // Reclaiming one card can end a run, and with it another claim.
            let live = self.tables.claim_with(claim.token)?.is_some();
            if live && self.silence.of(claim.token) >= stale_after {
                let silence = humantime::format_duration(stale_after);
                let reason = format!("the {} was silent for {silence}", claim.role);
                self.fail(&mut self.tables.card(claim.card_id)?, Role::Board, &reason)?;
            } else if live {
                self.free_if_cut_off(&claim)?;
            }
        }
        self.promote_all_due()?;
        self.tables
            .forget_answers_before(self.now - ANSWERS_KEPT_MILLIS)
    }
}

fn is_paused_for(attempt: &Attempt, request: &ClaimRequest) -> bool {
    attempt.outcome == PAUSED && attempt.id == request.holds_attempt && attempt.slot == request.slot
}
