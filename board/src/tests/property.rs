//! Workers that claim, crash, stall and come back with old tokens, in any order.

use std::collections::HashMap;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

#[derive(Clone, Debug)]
enum Action {
    Add,
    Claim(Role, u8),
    /// Each of these picks among the latest tokens given out, live or not.
    Submit(usize),
    Reject(usize),
    Accept(usize),
    Land(usize),
    Release(usize, Cause),
    Wait(u32),
    Archive(u64),
}

fn action() -> impl Strategy<Value = Action> {
    let causes = vec![Cause::Failed, Cause::Shutdown, Cause::Stalled];
    let roles = vec![Role::Builder, Role::Critic];
    let recent = || 0..4_usize;
    prop_oneof![
        2 => Just(Action::Add),
        5 => (prop::sample::select(roles), 0..3_u8).prop_map(|(role, slot)| Action::Claim(role, slot)),
        4 => recent().prop_map(Action::Submit),
        2 => recent().prop_map(Action::Reject),
        3 => recent().prop_map(Action::Accept),
        3 => recent().prop_map(Action::Land),
        1 => (recent(), prop::sample::select(causes)).prop_map(|(n, cause)| Action::Release(n, cause)),
        1 => (0..5_u32).prop_map(Action::Wait),
        1 => (1..20_u64).prop_map(Action::Archive),
    ]
}

#[derive(Default)]
struct History {
    /// Every token given out, with its role and card.
    tokens: Vec<(u64, Role, u64)>,
    newest: HashMap<u64, u64>,
    accepted: Vec<u64>,
}

fn play(bench: &mut Bench, history: &mut History, action: Action) {
    let mut with_token = |back: usize, work: &dyn Fn(&mut Bench, u64, Role) -> Result<Empty>| {
        let &(token, role, card) = history.tokens.iter().rev().nth(back)?;
        work(bench, token, role).ok()?;
        assert_eq!(
            history.newest[&card], token,
            "an old token changed card {card}"
        );
        Some(card)
    };
    match action {
        Action::Submit(n) => drop(with_token(n, &|bench, token, _| bench.submit(token))),
        Action::Reject(n) => drop(with_token(n, &|bench, token, _| {
            bench.judge(token, rejection())
        })),
        Action::Land(n) => drop(with_token(n, &|bench, token, _| {
            bench.land(token, "candidate")
        })),
        Action::Release(n, cause) => {
            with_token(n, &|bench, token, role| bench.release(role, token, cause));
        }
        Action::Accept(n) => {
            let card = with_token(n, &|bench, token, _| bench.judge(token, acceptance()));
            history.accepted.extend(card);
        }
        Action::Add => drop(bench.add(spec("card"))),
        Action::Wait(hours) => bench.wait(hours * HOUR),
        Action::Archive(id) => drop(bench.call(Role::Owner, |txn| txn.archive(CardId { id }))),
        Action::Claim(role, slot) => {
            let Some(claim) = bench.claim(role, &slot.to_string()) else {
                return;
            };
            assert!(
                history
                    .tokens
                    .iter()
                    .all(|(earlier, ..)| *earlier < claim.token)
            );
            let card = claim.card.unwrap().id;
            history.tokens.push((claim.token, role, card));
            history.newest.insert(card, claim.token);
        }
    }
}

fn check_invariants(bench: &mut Bench, history: &History) {
    let claims = bench.ok(Role::Board, |txn| txn.tables.claims());
    assert!(claims.iter().filter(|row| row.role == Role::Critic).count() <= 1);
    let all = ListCardsRequest::default();
    for card in bench.ok(Role::Board, |txn| txn.tables.cards(&all)) {
        let holder = claims.iter().find(|row| row.card_id == card.id);
        match (card.status(), holder.map(|row| row.role)) {
            (Status::Running, holder) => assert_eq!(holder, Some(Role::Builder)),
            (Status::Review, holder) => assert_ne!(holder, Some(Role::Builder)),
            (_, holder) => assert_eq!(holder, None),
        }
        assert!(card.status() != Status::Done || history.accepted.contains(&card.id));
        assert!(card.bounces < 3 || matches!(card.status(), Status::Blocked | Status::Archived));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_the_newest_token_acts_and_nothing_is_done_unaccepted(
        actions in prop::collection::vec(action(), 1..200),
    ) {
        let (mut bench, mut history) = (Bench::new(), History::default());
        for action in actions {
            play(&mut bench, &mut history, action);
            check_invariants(&mut bench, &history);
        }
    }
}
