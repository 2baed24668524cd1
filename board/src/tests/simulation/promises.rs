//! What must hold after each move, and at the end.

use std::collections::{HashMap, HashSet};

use super::*;

/// What the board has promised, kept apart from the board.
#[derive(Default)]
pub(super) struct Promises {
    card_of: HashMap<u64, u64>,
    newest_token: HashMap<u64, u64>,
    accepted: HashSet<u64>,
    pub(super) added: HashSet<u64>,
    /// The answer to each write that took effect.
    pub(super) answers: HashMap<u64, u64>,
}

impl Episode<'_> {
    pub(super) fn note_effect(&mut self, request: &Request, answer: u64) {
        let promises = &mut self.promises;
        promises.answers.insert(request.key, answer);
        match request.ask {
            Ask::Add { .. } => assert!(promises.added.insert(answer)),
            Ask::Archive(_) | Ask::Unblock(_) => {}
            Ask::Claim if answer == 0 => {}
            Ask::Claim => {
                let row = self
                    .bench
                    .call(Role::Board, |txn| txn.tables.claim_with(answer));
                let card = row.unwrap().unwrap().card_id;
                assert!(
                    promises.card_of.insert(answer, card).is_none(),
                    "a token was reused"
                );
                promises.newest_token.insert(card, answer);
            }
            ask => {
                let id = promises.card_of[&request.token];
                assert_eq!(
                    promises.newest_token[&id], request.token,
                    "an old token did {ask:?}"
                );
                match ask {
                    Ask::Accept => drop(promises.accepted.insert(id)),
                    Ask::Reject => drop(promises.accepted.remove(&id)),
                    _ => {}
                }
                let card = self.bench.card(id);
                self.check_card(&card);
            }
        }
    }

    pub(super) fn check_card(&self, card: &Card) {
        let is_proved = self.promises.accepted.contains(&card.id);
        assert!(
            card.status() != Status::Done || is_proved,
            "done unaccepted: {card:?}"
        );
        let steps = card.spent.unwrap_or_default().steps;
        assert!(
            !card.run_id.is_empty() || steps <= STEPS_PER_CARD,
            "over budget: {card:?}"
        );
    }

    pub(super) fn check_the_end(&mut self) {
        let cards = self.cards();
        let outside_runs = cards.iter().filter(|card| card.run_id.is_empty());
        assert_eq!(
            outside_runs.map(|card| card.id).collect::<HashSet<_>>(),
            self.promises.added
        );
        for card in &cards {
            self.check_card(card);
            let mut parents = cards
                .iter()
                .filter(|other| card.spec().parents.contains(&other.id));
            let is_waiting = parents.any(|parent| parent.commit.is_empty());
            match card.status() {
                Status::Done => assert!(!is_waiting, "done before its parent: {card:?}"),
                Status::Todo => assert!(is_waiting, "forgotten: {card:?}"),
                Status::Blocked | Status::Archived => {}
                _ => panic!("unfinished: {card:?}"),
            }
            self.tally.done += u64::from(card.status() == Status::Done);
        }
        let run = self.bench.ok(Role::Board, |txn| txn.tables.run("r1"));
        assert!(run.phase().is_final(), "{run:?}");
        for phase in run.phases {
            assert!(phase.spent.unwrap_or_default().tokens <= phase.budget.unwrap().tokens);
        }
    }
}
