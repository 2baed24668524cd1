//! Cards and runs flow while the real processes are killed and frozen at random.
//!
//! `SEED` fixes the choice of victims and pauses, though not the scheduler. `KILLS` is how many.

mod audit;

use std::{
    collections::{BTreeMap, HashSet},
    env,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use client::{Board, Events};
use fastrand::Rng;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use proto::*;
use pushloop_tests::{World, block_on, card_spec, column, run, until_true};
use serde_json::Value;

use super::{RUN, honest, services};
use audit::{check_the_cards, check_the_log, check_the_runs};

const STEPS_PER_CARD: u64 = 15;
const OPEN_CARDS: usize = 3;
/// Its model never submits, so only the budget ends it.
const ENDLESS: &str = "Endless";

/// Returns how often each role was killed, and how many freezes there were.
fn wreak_havoc(world: &World, seed: u64, kills: u64) -> (BTreeMap<String, u64>, u64) {
    let (mut rng, mut killed, mut freezes) = (Rng::with_seed(seed), BTreeMap::new(), 0);
    let send = |pid: u32, signal| kill(Pid::from_raw(pid.cast_signed()), signal).is_ok();
    let (mut frozen, mut dead) = (Vec::<(u32, Instant)>::new(), HashSet::new());
    while killed.values().sum::<u64>() < kills {
        thread::sleep(Duration::from_millis(rng.u64(0..600)));
        for (pid, _) in frozen.extract_if(.., |(_, until)| *until <= Instant::now()) {
            send(pid, Signal::SIGCONT);
        }
        let mut victims = services(world);
        victims.retain(|(_, pid)| !dead.contains(pid));
        let Some((role, pid)) = rng.choice(victims) else {
            continue;
        };
        if rng.u8(0..6) == 0 && send(pid, Signal::SIGSTOP) {
            freezes += 1;
            let thaw_at = Instant::now() + Duration::from_millis(rng.u64(100..3_000));
            frozen.push((pid, thaw_at));
        } else if send(pid, Signal::SIGKILL) {
            *killed.entry(role).or_default() += 1;
            frozen.retain(|(other, _)| *other != pid);
            dead.insert(pid);
        }
    }
    for (pid, _) in frozen {
        send(pid, Signal::SIGCONT);
    }
    (killed, freezes)
}

fn all_cards(board: &Board) -> Vec<Card> {
    block_on(board.cards(ListCardsRequest::default())).unwrap()
}

/// By design, a card whose worker keeps dying before a step is blocked. Nothing else may block one.
fn was_killed_too_often(reason: &str) -> bool {
    reason.contains("times without a new step")
}

/// How many cards outside runs are still to be worked. It unblocks as an owner would.
fn tend_cards(board: &Board) -> usize {
    let mut open = 0;
    let cards = all_cards(board);
    for card in cards.iter().filter(|card| card.run_id.is_empty()) {
        match card.status() {
            Status::Done => {}
            Status::Blocked if card.spec().title == ENDLESS => {}
            Status::Blocked => {
                assert!(was_killed_too_often(&card.reason), "{card:?}");
                block_on(board.unblock(CardId { id: card.id })).unwrap();
                open += 1;
            }
            _ => open += 1,
        }
    }
    open
}

/// Returns the cards whose adding, and one comment, the board acknowledged.
fn feed_cards(board: &Board, is_over: &AtomicBool) -> Vec<u64> {
    let mut added = Vec::new();
    loop {
        if tend_cards(board) < OPEN_CARDS {
            let title = if added.len() % 10 == 1 {
                ENDLESS.to_owned()
            } else {
                format!("Card {}", added.len())
            };
            let card = block_on(board.add_card(card_spec(&title, super::CHECK)));
            let (card_id, text) = (card.unwrap().id, "once".into());
            block_on(board.add_comment(AddCommentRequest { card_id, text })).unwrap();
            added.push(card_id);
        } else if is_over.load(Ordering::SeqCst) {
            return added;
        } else {
            thread::sleep(Duration::from_millis(300));
        }
    }
}

/// Returns the runs that ended `done`, and how many times one had to be continued.
fn feed_runs(world: &World, is_over: &AtomicBool) -> (Vec<Value>, u64) {
    let (mut done, mut continued) = (Vec::new(), 0);
    while !is_over.load(Ordering::SeqCst) {
        let mut run = finish(world, &RUN);
        while run["state"] != "done" {
            let [id, reason] = ["id", "reason"].map(|key| run[key].as_str().unwrap());
            assert!(was_killed_too_often(reason), "{run}");
            continued += 1;
            run = finish(world, &["run", "--json", "--continue", id]);
        }
        done.push(run);
    }
    (done, continued)
}

/// Under fire a run can take longer than one wait, so each event on the way starts a new one.
fn finish(world: &World, arguments: &[&str]) -> Value {
    let mut command = world.start(arguments);
    while !command.has_ended() {
        let seen = command.stderr().len();
        until_true("the run's progress", || {
            command.has_ended() || command.stderr().len() > seen
        });
    }
    command.wait().json()
}

#[test]
fn nothing_is_lost_or_done_twice_while_services_are_killed_and_frozen() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let (seed, kills) = (number("SEED", 1), number("KILLS", 30));
    let world = super::world();
    world.configure(&format!(
        "builder.slots = 2\nbudget.card.steps = {STEPS_PER_CARD}"
    ));
    world
        .model
        .answer(|asked| match asked.opening().contains(ENDLESS) {
            true => run(&format!("echo {}", asked.round())),
            false => honest(asked),
        });
    let mut up = world.up(&[]);
    let (board, is_over) = (world.board(Role::Owner), AtomicBool::new(false));

    let ((killed, freezes), added, (runs, continued)) = thread::scope(|scope| {
        let cards = scope.spawn(|| feed_cards(&board, &is_over));
        let runs = scope.spawn(|| feed_runs(&world, &is_over));
        let havoc = wreak_havoc(&world, seed, kills);
        is_over.store(true, Ordering::SeqCst);
        (havoc, cards.join().unwrap(), runs.join().unwrap())
    });
    until_true("all work to finish", || tend_cards(&board) == 0);

    let events = check_the_log(&board);
    let done = check_the_cards(&world, &board, &added);
    check_the_runs(&world, &board, &runs);
    assert!(done > 0 && !runs.is_empty() && !up.has_ended());
    println!("seed {seed}; killed {killed:?}; {freezes} freezes");
    println!(
        "{} cards, {done} done; {} runs done, {continued} continued",
        added.len(),
        runs.len()
    );
    println!(
        "{} model calls; events {events:?}",
        world.model.asked().len()
    );
}
