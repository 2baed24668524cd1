//! The board over a real `nats-server`.

use std::collections::HashSet;

use client::{Board, Events};
use futures_util::{StreamExt, future::join_all};
use nix::sys::signal::Signal;
use prost::Message;
use proto::*;
use pushloop_tests::*;

use crate::calc;

#[test]
fn thirty_two_clients_race_for_two_hundred_cards_and_none_is_claimed_twice() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let owner = world.board(Role::Owner);
    let add = |_| async { owner.add_card(card_spec("card", "true")).await.unwrap() };
    block_on(join_all((0..200).map(add)));
    let builders: Vec<Board> = (0..32).map(|_| world.board(Role::Builder)).collect();

    let racers = builders.iter().enumerate().map(|(slot, board)| async move {
        let mut won = Vec::new();
        while let Some(claim) = claim_next(board, &slot.to_string()).await {
            won.push(claim.card.unwrap().id);
            let work = submission(claim.token, "work");
            board.submit(work).await.unwrap();
        }
        won
    });
    let won = block_on(join_all(racers));

    assert!(!won.iter().any(Vec::is_empty), "every client took part");
    let all = won.concat();
    let distinct: HashSet<_> = all.iter().collect();
    assert_eq!((all.len(), distinct.len()), (200, 200));
}

#[test]
fn a_write_is_retried_through_a_crash_and_happens_once_and_no_event_is_missed() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let owner = world.board(Role::Owner);
    let mut events = block_on(Events::follow(&owner, None)).unwrap();

    for (round, role) in ["board", "bus", "board"].into_iter().enumerate() {
        let pid = world.pid(role);
        let adding = (0..20).map(|number| {
            let rpc = &owner;
            async move {
                let card = rpc.add_card(card_spec("card", "true")).await.unwrap();
                if number == round {
                    signal(pid, Signal::SIGKILL);
                }
                let (card_id, text) = (card.id, "once".into());
                let comment = AddCommentRequest { card_id, text };
                rpc.add_comment(comment).await.unwrap();
            }
        });
        block_on(join_all(adding));
    }

    let cards = block_on(owner.cards(ListCardsRequest::default())).unwrap();
    assert_eq!(cards.len(), 60);
    for id in 1..=60 {
        assert_eq!(block_on(owner.card(id)).unwrap().comments.len(), 1);
    }
    let seen: Vec<u64> = (0..180)
        .map(|_| block_on(events.next()).unwrap().seq)
        .collect();
    assert_eq!(seen, (1..=180).collect::<Vec<_>>());
}

#[test]
fn the_same_key_sent_twice_adds_one_card() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let bus = world.bus(Role::Owner);
    let mut headers = async_nats::HeaderMap::new();
    headers.insert(IDEMPOTENCY_KEY, "the-same");

    let ids = [(); 2].map(|()| {
        let payload = card_spec("card", "true").encode_to_vec().into();
        let request =
            bus.request_with_headers("pushloop.rpc.owner.AddCard", headers.clone(), payload);
        Card::decode(block_on(request).unwrap().payload).unwrap().id
    });

    assert_eq!(ids, [1, 1]);
}

#[test]
fn a_builders_credentials_cannot_record_a_verdict() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let id = world.add_card("card", "true");
    let (builder, critic) = (world.board(Role::Builder), world.board(Role::Critic));
    let builders_bus = world.bus(Role::Builder);

    block_on(async {
        let token = claim_next(&builder, "1").await.unwrap().token;
        builder.submit(submission(token, "work")).await.unwrap();
        let token = claim_next(&critic, "1").await.unwrap().token;
        let request = rejection(token, "forged");

        let refused = builder.record_verdict(request.clone()).await.unwrap_err();
        assert_eq!(refused.to_string(), "the builder may not record a verdict");

        // And under the critic's name.
        let as_critic = "pushloop.rpc.critic.RecordVerdict";
        let inbox = builders_bus.new_inbox().replace("builder", "critic");
        builders_bus
            .publish_with_reply(as_critic, inbox, request.encode_to_vec().into())
            .await
            .unwrap();
        let own_name = Board::new(builders_bus.clone(), Role::Builder, None);
        // One connection keeps its order, so by this answer the forgery has been dealt with.
        own_name.card(1).await.unwrap();
    });

    let card = world.card(&id);
    assert_fields!(card, status = "review", bounces = 0);
}

#[test]
fn the_observer_reads_summaries_and_can_change_nothing() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let bus = world.bus(Role::Observer);
    let mut events = block_on(bus.subscribe(subject::ALL_EVENTS)).unwrap();
    let inbox = format!("{}.x", subject::inbox(Role::Owner));
    let forged = card_spec("forged", "true").encode_to_vec().into();
    block_on(bus.publish_with_reply("pushloop.rpc.owner.AddCard", inbox, forged)).unwrap();
    block_on(bus.request("$SRV.PING.pushloop-board", "".into())).unwrap();

    world.add_card("Two\r\nlines \u{1b}[2J", "true");

    let event = block_on(events.next()).unwrap();
    assert_eq!(event.subject.as_str(), "pushloop.event.card.1.added");
    let headers = event.headers.unwrap();
    let summary = headers.get("Summary").unwrap();
    assert_eq!(summary.as_str(), "card 1 added: Two lines [2J");
}

#[test]
fn a_caller_cannot_aim_the_boards_reply_at_the_events() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let bus = world.bus(Role::Builder);
    let mut events = block_on(bus.subscribe(subject::ALL_EVENTS)).unwrap();
    let echo = bus.publish_with_reply(
        "pushloop.rpc.builder.ReadEvents",
        "pushloop.event.card.1.done",
        "".into(),
    );
    block_on(echo).unwrap();
    block_on(Board::new(bus.clone(), Role::Builder, None).questions()).unwrap();

    world.add_card("card", "true");

    let event = block_on(events.next()).unwrap();
    assert_eq!(event.subject.as_str(), "pushloop.event.card.1.added");
}

#[test]
fn a_blob_larger_than_the_buss_limit_travels_in_chunks() {
    let world = calc::notes();
    let _up = world.up(&["--only", "board"]);
    let board = world.board(Role::Builder);
    for size in [0, BLOB_CHUNK_BYTES, 3 * BLOB_CHUNK_BYTES + 1] {
        let content: Vec<u8> = (0..size).map(|index| (index % 251) as u8).collect();
        let hash = block_on(board.put_blob(&content)).unwrap();
        let fetched = block_on(board.blob(&hash)).unwrap();
        assert!(fetched == content, "{size} bytes");
    }
}
