//! A calibration is one job, claimed once for each case. It has no branch and records no verdict,
//! so nothing that it does can land or count as a bounce.

use prost::Message;
use proto::{
    Calibration, Card, CardEvent, CardSpec, Empty, Entry, FinishCaseRequest, Job, Judgement, Reply,
    Role, Status,
};

use super::jobs::is_scheduled;
use crate::{
    error::{Result, invalid},
    rules::{
        guard::Move,
        limits::{CARD_BYTES_MAX, at_most},
    },
    txn::Txn,
};

const DETAIL_CHARS_MAX: usize = 600;

impl Txn<'_> {
    /// The driver is given the scheduled one that is open. The owner's replaces their last.
    pub(crate) fn start_calibration(&mut self, mut calibration: Calibration) -> Result<Card> {
        self.only(&[Role::Owner, Role::Driver], "calibrate the critic")?;
        if calibration.next_case().is_none() {
            return invalid("a calibration needs a case");
        }
        at_most(
            "the calibration, in bytes,",
            calibration.encoded_len(),
            CARD_BYTES_MAX,
        )?;
        calibration.scheduled = self.caller == Role::Driver;
        if calibration.scheduled && calibration.follows != self.tables.charter()?.calibrated_at {
            return invalid("a calibration has just ended");
        }
        for mut open in self.tables.open_jobs(Job::Calibrate)? {
            if calibration.scheduled && is_scheduled(&open) {
                return Ok(open);
            } else if !calibration.scheduled {
                self.abandon_if_awaited(&mut open, "another was started")?;
            }
        }
        let spec = CardSpec {
            title: "Calibrate the critic".to_owned(),
            priority: i32::MIN + i32::from(!calibration.scheduled),
            ..CardSpec::default()
        };
        let rest = Card {
            calibration: Some(calibration),
            ..Card::default()
        };
        let job = self.add_job(Job::Calibrate, spec, rest)?;
        self.card_event(&job, CardEvent::Calibrating, "")?;
        Ok(job)
    }

    pub(crate) fn finish_case(&mut self, request: FinishCaseRequest) -> Result<Empty> {
        let (_, mut job) = self.own_claim(request.token)?;
        let report = request.report.unwrap_or_default();
        if job.job() != Job::Calibrate || report.judgement() == Judgement::Unspecified {
            return invalid(format!("that does not finish card {}", job.id));
        }
        self.close_case(&mut job, report.judgement(), &report.detail)?;
        Ok(Empty {})
    }

    /// Records how the case under review came out, and ends the claim.
    pub(super) fn close_case(
        &mut self,
        job: &mut Card,
        judgement: Judgement,
        detail: &str,
    ) -> Result<()> {
        let mut calibration = job.calibration.take().unwrap_or_default();
        let position = calibration.next_case().unwrap_or_default();
        if let Some(case) = calibration.cases.get_mut(position) {
            case.set_judgement(judgement);
            case.detail = text::one_line(detail, DETAIL_CHARS_MAX);
            case.model = self.last_reply(job)?.unwrap_or_default().model;
        }
        let progress = format!("case {} of {}", position + 1, calibration.cases.len());
        let is_last = calibration.next_case().is_none();
        job.calibration = Some(calibration);
        // Each case has a card's whole budget, as a real review would.
        job.spent = None;
        match is_last {
            true => self.end_calibration(job, ""),
            false => self.move_card(job, Move::HandBack, Role::Board, &progress),
        }
    }

    pub(super) fn last_reply(&self, job: &Card) -> Result<Option<Reply>> {
        let attempt = self.tables.last_attempt(job.id)?.unwrap_or_default();
        let entries = self.tables.last_entries(attempt.id)?;
        let mut replies = entries.iter().filter_map(Entry::reply);
        Ok(replies.rfind(|reply| !reply.by_harness).cloned())
    }

    /// The owner waits at a terminal, so their calibration ends where other work would be put off.
    pub(super) fn abandon_if_awaited(&mut self, card: &mut Card, reason: &str) -> Result<()> {
        if card.calibration.as_ref().is_some_and(|it| !it.scheduled) {
            self.end_calibration(card, reason)?;
        }
        Ok(())
    }

    fn end_calibration(&mut self, job: &mut Card, abandoned: &str) -> Result<()> {
        let calibration = job.calibration.get_or_insert_default();
        calibration.ended_at = self.now;
        calibration.abandoned = abandoned.to_owned();
        let tried_every_case = calibration.next_case().is_none() && !calibration.partial;
        if tried_every_case && calibration.candidate.is_empty() {
            let mut kept = calibration.clone();
            kept.cases.iter_mut().for_each(|case| case.detail.clear());
            let is_whole = calibration::gap(&kept).is_none();
            self.tables.change_charter(|state| {
                state.calibrated_at = kept.ended_at;
                if is_whole {
                    state.calibration = Some(kept);
                }
            })?;
        }
        self.move_card(job, Move::Archive, Role::Board, "")?;
        self.card_event(job, CardEvent::Calibrated, abandoned)
            .map(drop)
    }

    /// Whether this is a scheduled calibration, and some other work could use the model.
    pub(super) fn must_yield(&self, card: &Card) -> Result<bool> {
        if !is_scheduled(card) {
            return Ok(false);
        }
        let working = [Status::Ready, Status::Running, Status::Review];
        self.tables.has_due_besides(working, card.id, self.now)
    }
}
