use super::*;
use crate::rules::{limits::Move, moves};

fn plain() -> Facts {
    facts_of("Make a thing.")
}

/// One card a tick, then a fresh tick.
fn fill(facts: &mut Facts, count: usize, shape: impl Fn(Value) -> Value) -> Vec<u64> {
    let add = |number| {
        let id = facts.add(shape(work(&format!("filler {number}")))).unwrap();
        facts.next_tick();
        id
    };
    (0..count).map(add).collect()
}

fn rewrite(facts: &mut Facts, id: u64, title: &str) -> Result<u64, Refusal> {
    let original = moves::replaceable(facts, id)?;
    let arguments = work(title);
    let heir = proposal::reworded(facts, Arguments(&arguments), original.spec().clone())?;
    let heir = moves::replace(facts, original, vec![heir])?.remove(0);
    facts.set(id, Status::Archived);
    Ok(facts.put(heir, id))
}

#[test]
fn a_tick_adds_three_cards_and_none_while_five_are_ready() {
    let mut facts = plain();
    for name in ["a", "b", "c"] {
        facts.add(work(name)).unwrap();
    }
    assert_eq!(facts.add(work("d")), Err(Refusal::TooManyCards));
    facts.next_tick();
    facts.add(work("d")).unwrap();
    let last = facts.add(work("e")).unwrap();
    assert_eq!(facts.add(work("f")), Err(Refusal::EnoughReady));
    facts.next_tick();
    assert!(!moves::any_possible(&facts));
    facts.set(last, Status::Blocked);
    assert!(moves::any_possible(&facts));
}

#[test]
fn waiting_cards_have_a_limit_too() {
    let mut facts = plain();
    fill(&mut facts, 10, |card| with(card, "wait_hours", 48));
    let later = with(work("later"), "wait_hours", 1);
    assert_eq!(facts.add(later), Err(Refusal::EnoughWaiting));
    assert!(facts.add(work("now")).is_ok());
}

#[test]
fn a_tick_makes_one_kind_of_move() {
    let mut facts = plain();
    let blocked = fill(&mut facts, 2, |card| card);
    blocked
        .iter()
        .for_each(|&id| facts.set(id, Status::Blocked));
    let attempt = |facts: &mut Facts, step, round: usize| match step {
        Move::NewCards => facts.add(work(&format!("new {round}"))),
        Move::NewApproach => rewrite(facts, blocked[round], &format!("again {round}")),
        Move::Premortem => facts.add(json!({"kind": "Pre-mortem"})),
    };
    let all = [Move::NewCards, Move::NewApproach, Move::Premortem];
    for (first, second) in all.into_iter().flat_map(|first| all.map(|it| (first, it))) {
        let mut facts = facts.clone();
        attempt(&mut facts, first, 0).unwrap();
        let refusal = attempt(&mut facts, second, 1).err();
        let both_new = (first, second) == (Move::NewCards, Move::NewCards);
        assert_eq!(refusal, (!both_new).then_some(Refusal::MoveMade(first)));
    }
}

#[test]
fn the_owner_is_heard_on_a_full_board_and_goes_first() {
    let mut facts = plain();
    let ready = fill(&mut facts, 5, |card| card);
    assert_eq!(
        moves::droppable(&facts, ready[0]),
        Err(Refusal::NotAskedToDrop)
    );
    facts.tell();
    let id = facts.add(work("asked for")).unwrap();
    let priority = |id| facts.card(id).unwrap().spec().priority;
    assert!(priority(id) > priority(ready[0]));
    assert!(moves::droppable(&facts, ready[0]).is_ok());
    facts.set(ready[0], Status::Running);
    assert!(moves::droppable(&facts, ready[0]).is_err());
}

#[test]
fn a_card_does_not_come_back_under_a_new_id() {
    let mut facts = plain();
    let first = facts.add(work("Sign-up form")).unwrap();
    let same_title = with(work("other"), "title", "signup FORM");
    let same_check = with(work("Sign-up form"), "title", "Other");
    let refusals = |facts: &mut Facts| {
        facts.next_tick();
        let [one, other] = [&same_title, &same_check].map(|it| facts.clone().add(it.clone()).err());
        assert_eq!(one, other);
        one
    };
    assert_eq!(refusals(&mut facts), Some(Refusal::SameAsOpen(first)));
    facts.set(first, Status::Blocked);
    assert_eq!(refusals(&mut facts), Some(Refusal::SameAsBlocked(first)));

    let heir = rewrite(&mut facts, first, "Worded anew").unwrap();
    facts.set(heir, Status::Triage);
    assert_eq!(refusals(&mut facts), Some(Refusal::Parked(heir)));
    assert_eq!(
        rewrite(&mut facts, heir, "Once more"),
        Err(Refusal::Parked(heir))
    );
    let child = with(work("child"), "parents", json!([heir]));
    assert_eq!(facts.add(child), Err(Refusal::DeadParent(heir)));

    facts.set(heir, Status::Done);
    assert_eq!(refusals(&mut facts), None);
}

#[test]
fn a_premortem_is_due_a_day_after_the_last_and_yields_to_the_owner() {
    let mut facts = plain();
    assert_eq!(moves::premortem_due(&facts), None);
    facts.now += DAY_MILLIS;
    let mut told = facts.clone();
    told.tell();
    assert_eq!(moves::premortem_due(&told), None);

    let id = facts.put(moves::premortem_due(&facts).unwrap(), 0);
    facts.set(id, Status::Done);
    facts.next_tick();
    facts.now += DAY_MILLIS - 1;
    assert_eq!(moves::premortem_due(&facts), None);
    facts.now += 1;
    assert!(moves::premortem_due(&facts).is_some());
}
