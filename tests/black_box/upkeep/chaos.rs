//! Cards and runs flow while the real processes are killed and frozen at random.
//!
//! `SEED` fixes the choice of victims and pauses, though not the scheduler. `KILLS` is how many.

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
use proto::{check::Kind, *};
use pushloop_tests::{World, block_on, run, until, until_true};
use serde_json::Value;

use super::{RUN, honest, services};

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
            frozen.push((
                pid,
                Instant::now() + Duration::from_millis(rng.u64(100..3_000)),
            ));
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
    for card in all_cards(board)
        .iter()
        .filter(|card| card.run_id.is_empty())
    {
        match card.status() {
            Status::Done => {}
            Status::Blocked if card.spec().title == ENDLESS => {}
            Status::Blocked => {
                assert!(was_killed_too_often(&card.reason), "{card:?}");
                block_on(board.rpc().unblock(CardId { id: card.id })).unwrap();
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
            let checks = vec![Check {
                kind: Some(Kind::Command(super::CHECK.into())),
            }];
            let card = block_on(board.rpc().add_card(CardSpec {
                title,
                checks,
                ..CardSpec::default()
            }));
            let card_id = card.unwrap().into_inner().id;
            block_on(board.rpc().add_comment(AddCommentRequest {
                card_id,
                text: "once".into(),
            }))
            .unwrap();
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
            assert!(
                was_killed_too_often(run["reason"].as_str().unwrap()),
                "{run}"
            );
            continued += 1;
            run = finish(
                world,
                &["run", "--json", "--continue", run["id"].as_str().unwrap()],
            );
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

/// Checks that claims on a card never overlap, and returns how often each kind of event came.
fn check_the_log(board: &Board) -> BTreeMap<String, u64> {
    let newest = block_on(board.rpc().read_events(ReadEventsRequest::default())).unwrap();
    let mut events = block_on(Events::follow(board, Some(0))).unwrap();
    let (mut claimed, mut counts) = (HashSet::new(), BTreeMap::new());
    for seq in 1..=newest.into_inner().last_seq {
        let event = block_on(events.next()).unwrap();
        assert_eq!(event.seq, seq);
        match event.what.as_str() {
            "claimed" => assert!(claimed.insert(event.card_id), "claimed twice: {event:?}"),
            "submitted" | "released" | "bounced" | "done" | "blocked" | "archived" => {
                claimed.remove(&event.card_id);
            }
            _ => {}
        }
        *counts.entry(event.what).or_default() += 1;
    }
    assert!(claimed.is_empty(), "still claimed: {claimed:?}");
    counts
}

/// Returns how many are done.
fn check_the_cards(world: &World, board: &Board, added: &[u64]) -> usize {
    let mut cards = all_cards(board);
    let asked = world.model.asked();
    for card in cards.iter().filter(|card| card.status() == Status::Done) {
        let verdict = card.verdict.as_ref().unwrap();
        let passed = verdict
            .results
            .iter()
            .all(|result| result.outcome() == Outcome::Passed);
        assert!(
            verdict.accept && passed && !verdict.results.is_empty(),
            "{card:?}"
        );
        assert_eq!(verdict.candidate, card.commit);
    }
    cards.retain(|card| card.run_id.is_empty());
    assert_eq!(cards.iter().map(|card| card.id).collect::<Vec<_>>(), added);
    for card in &cards {
        assert_eq!(block_on(board.card(card.id)).unwrap().comments.len(), 1);
        assert!(card.spent.unwrap_or_default().steps <= STEPS_PER_CARD);
        let calls = asked
            .iter()
            .filter(|asked| asked.card == card.id.to_string())
            .count();
        assert!(
            card.spec().title != ENDLESS || calls as u64 <= STEPS_PER_CARD,
            "{calls} calls"
        );
    }
    cards.retain(|card| card.status() == Status::Done);
    let mut done: Vec<&str> = cards.iter().map(|card| card.commit.as_str()).collect();
    let store = world.state().join("repo.git");
    let range = format!("{}..pushloop/work", world.git(&["rev-parse", "main"]));
    let landed = world.git(&["--git-dir", store.to_str().unwrap(), "rev-list", &range]);
    let mut landed: Vec<&str> = landed.lines().collect();
    done.sort_unstable();
    landed.sort_unstable();
    assert_eq!(landed, done);
    done.len()
}

fn check_the_runs(world: &World, board: &Board, done: &[Value]) {
    let pull_requests = world.github.pull_requests();
    let heads: Vec<&Value> = pull_requests
        .iter()
        .map(|made| &made["headRefName"])
        .collect();
    assert_eq!(
        heads,
        done.iter().map(|run| &run["branch"]).collect::<Vec<_>>()
    );
    for run in done {
        let range = format!("main..{}", run["branch"].as_str().unwrap());
        let pushed = world.git(&[
            "--git-dir",
            world.remote.to_str().unwrap(),
            "rev-list",
            &range,
        ]);
        assert_eq!(pushed, run["commit"]);
    }
    for phase in block_on(board.all_runs())
        .unwrap()
        .iter()
        .flat_map(|run| &run.phases)
    {
        let (spent, budget) = (phase.spent.unwrap_or_default(), phase.budget.unwrap());
        assert!(spent.steps <= budget.steps && spent.tokens <= budget.tokens);
    }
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
            true => run(&format!("echo {}", asked.turn())),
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
    until("all work to finish", || {
        (tend_cards(&board) == 0).then_some(())
    });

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
