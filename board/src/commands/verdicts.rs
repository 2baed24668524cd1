//! What a critic may report: a verdict, a landing, a trial.

use prost::Message;
use proto::{
    Card, Empty, FinishTrialRequest, Job, Judge, LandRequest, Phase, RecordVerdictRequest, Role,
    Spend, Verdict,
};

use crate::{
    rules::{
        Refusal,
        guard::Move,
        limits::{BOUNCES_MAX, VERDICT_BYTES_MAX, at_most},
        proof,
    },
    txn::{Result, Txn},
};

impl Txn<'_> {
    pub(crate) fn record_verdict(&mut self, request: RecordVerdictRequest) -> Result<Empty> {
        self.only(&[Role::Critic], "record a verdict")?;
        let (held, mut card) = self.held(request.token)?;
        let verdict = request.verdict.unwrap_or_default();
        at_most(
            "the verdict, in bytes,",
            verdict.encoded_len(),
            VERDICT_BYTES_MAX,
        )?;
        if verdict.accept {
            proof::of(&card, Some(&verdict), &verdict.candidate)?;
        } else if verdict.findings.is_empty() {
            return Err(Refusal::Invalid("a rejection needs a finding".into()).into());
        }
        let mut attempt = self.tables.attempt(held.attempt_id)?;
        attempt.verdict = Some(verdict.clone());
        self.tables.save_attempt(&mut attempt)?;
        let millis = verdict
            .results
            .iter()
            .fold(0, |sum, result| result.millis.saturating_add(sum));
        self.charge(
            &mut card,
            Spend {
                millis,
                ..Spend::default()
            },
        )?;
        card = Card {
            verdict: Some(verdict.clone()),
            stalls: 0,
            ..card
        };
        if verdict.accept {
            self.tables.save_card(&card)?;
            self.card_event(&card, "accepted", "")?;
        } else {
            self.send_back(&mut card, &verdict)?;
        }
        Ok(Empty {})
    }

    fn send_back(&mut self, card: &mut Card, verdict: &Verdict) -> Result<()> {
        let first = verdict
            .findings
            .first()
            .and_then(|finding| finding.lines().next());
        let first = proto::one_line(first.unwrap_or_default(), 300);
        if verdict.judge() != Judge::Conflict {
            card.bounces += 1;
        }
        if card.bounces >= BOUNCES_MAX {
            let reason = format!("sent back {} times; the last: {first}", card.bounces);
            return self.block(card, self.caller, &reason);
        }
        self.move_card(card, Move::Bounce, self.caller, &first)
    }

    pub(crate) fn land(&mut self, request: LandRequest) -> Result<Empty> {
        self.only(&[Role::Critic], "land a card")?;
        let (_, mut card) = self.held(request.token)?;
        let proof = proof::of(&card, card.verdict.as_ref(), &request.commit)?;
        card = Card {
            commit: request.commit,
            reason: String::new(),
            ..card
        };
        let proved = card.verdict.as_ref().is_some_and(|verdict| verdict.proved);
        let caveat = if proved {
            ""
        } else {
            " (reviewed, not proved)"
        };
        let detail = format!("{}{caveat}", card.spec().title);
        self.move_card(&mut card, Move::Land(proof), self.caller, &detail)?;
        if card.run_phase() == Some(Phase::Prd) {
            self.declare_test_changes(&card)?;
        }
        self.promote_all_due()?;
        Ok(Empty {})
    }

    /// The PRD's list is fixed on the implement card before any of that work starts.
    fn declare_test_changes(&mut self, prd: &Card) -> Result<()> {
        let declared = prd
            .verdict
            .iter()
            .flat_map(|verdict| &verdict.declared_test_changes);
        let cards = self.tables.cards_of_run(&prd.run_id)?.into_iter();
        for mut card in cards.filter(|card| card.run_phase() == Some(Phase::Implement)) {
            card.spec
                .get_or_insert_default()
                .may_change_tests
                .extend(declared.clone().cloned());
            self.tables.save_card(&card)?;
        }
        Ok(())
    }

    pub(crate) fn finish_trial(&mut self, request: FinishTrialRequest) -> Result<Empty> {
        self.only(&[Role::Critic], "finish a trial")?;
        let (_, mut card) = self.held(request.token)?;
        if card.job() != Job::Trial {
            return Err(Refusal::Invalid(format!("card {} is no trial", card.id)).into());
        }
        self.move_card(&mut card, Move::Archive, Role::Board, "")?;
        let mut run = self.tables.run(&card.run_id)?;
        let trial = request.trial.unwrap_or_default();
        let detail = trial
            .result
            .as_ref()
            .map(|result| result.detail.clone())
            .unwrap_or_default();
        run.trial = Some(trial);
        self.tables.save_run(&run)?;
        self.run_event(&run, "tried", &detail)?;
        Ok(Empty {})
    }
}
