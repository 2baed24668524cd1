//! Models that would go round for ever.

use super::*;

/// Three wordings of a card, two attempts at each, and six replies before an attempt is ended.
const BUILDER_CALLS_MAX: usize = 3 * 2 * 6;

#[test]
fn a_card_that_never_works_is_parked_and_stays_parked_across_a_restart() {
    let world = chartered();
    world.model.answer(|asked| match asked.role_and_round() {
        ("driver", 0) => add("Open the shop", "test -f shop.txt"),
        ("driver", 1) => add(&format!("Try {}", asked.card), "test -f shop.txt"),
        ("driver", 2) if blocked_card(asked).is_some() => rewrite(asked, "Try harder."),
        ("driver", _) => finish_tick("It will work this time."),
        _ => prose("I would open a shop."),
    });
    let up = world.up(&[]);
    until_true("a rewrite", || {
        book(&world, Book::Ledger).concat().contains("in place of")
    });
    signal(up.pid(), Signal::SIGINT);
    up.wait();

    let _up = world.up(&[]);
    until_true("the card to be parked", || {
        world.cards().iter().any(|card| card["status"] == "triage")
    });
    assert_has!(tick(&world), "No card added");

    assert_has!(
        world.model.asked_by("driver").pop().unwrap().last(),
        "is parked"
    );
    let ledger = book(&world, Book::Ledger).concat();
    assert_eq!(ledger.matches("Added card").count(), 3, "{ledger}");
    // The restart may cut one call short, which is then made again.
    assert!(world.model.asked_by("builder").len() <= BUILDER_CALLS_MAX + 1);
    assert!(world.model.asked_by("driver").len() <= 8 * 4);
}

#[test]
fn a_card_that_is_always_rejected_blocks_and_is_split_while_others_go_on() {
    let world = chartered();
    let mut reviews = 0;
    world.model.answer(move |asked| {
        let opening = asked.opening();
        let files = ["poem", "verse", "rhyme", "sign"];
        let names = |file: &&str| opening.contains(&format!("test -f {file}"));
        let file = files.into_iter().find(names);
        let part =
            |name| json!({"title": name, "body": "Just that.", "check": format!("test -f {name}")});
        match asked.role_and_round() {
            ("driver", 0) if opening.contains("It is empty") => add("A poem", "test -f poem"),
            ("driver", 1) if opening.contains("It is empty") => add("A sign", "test -f sign"),
            ("driver", 0) if opening.contains("Objection 3") => {
                let parts = [part("verse"), part("rhyme")];
                let split = json!({"id": blocked_card(asked), "parts": parts});
                call("split_card", split)
            }
            ("driver", _) => finish_tick("Words sell socks."),
            ("critic", _) if file == Some("poem") => {
                reviews += 1;
                reject(&format!("Objection {reviews}."))
            }
            ("critic", _) => accept(),
            (_, 0) => write(file.unwrap(), &format!("draft {reviews}")),
            _ => submit(),
        }
    });
    let _up = world.up(&[]);

    until_true("the other cards", || {
        let statuses = column(&world.cards(), "status");
        statuses.iter().filter(|status| *status == "done").count() == 3
    });

    let reviews = world.model.asked_by("critic");
    let is_of_poem = |review: &&Asked| review.opening().contains("test -f poem");
    assert_eq!(reviews.iter().filter(is_of_poem).count(), 3);
    assert_has!(
        book(&world, Book::Ledger).concat(),
        "bounces: code 3",
        "splits so far: 1"
    );
}
