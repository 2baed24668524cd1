//! A charter under `pushloop up`.

mod journey;
mod runaway;
mod ticks;

use proto::{Book, CharterState, ListNotesRequest, Role};
use pushloop_tests::*;
use serde_json::{Value, json};

const CHARTER: &str = "# Goal\n\nSell socks.\n\n# Launch gate\n\n- A shop: `test -f shop.txt`\n";

fn chartered() -> World {
    World::new(&[("CHARTER.md", CHARTER)])
}

fn add(title: &str, check: &str) -> Say {
    let body = format!("{title}, and keep it simple.");
    let card = json!({"title": title, "body": body, "kind": "code", "check": check});
    call("add_card", card)
}

fn finish(note: &str) -> Say {
    call("finish_tick", json!({"note": note}))
}

/// The first blocked card on the board that the driver was shown.
fn blocked_card(asked: &Asked) -> Option<u64> {
    let opening = asked.opening();
    let (before, _) = opening.split_once(" (blocked")?;
    before.rsplit(' ').next()?.parse().ok()
}

fn book(world: &World, book: Book) -> Vec<String> {
    let request = ListNotesRequest {
        book: book.into(),
        ..ListNotesRequest::default()
    };
    let notes = block_on(world.board(Role::Owner).list_notes(request));
    let notes = notes.unwrap().notes.into_iter();
    notes.map(|note| note.text).collect()
}

/// The ledger, once it has this many lines.
fn ledger_of(world: &World, lines: usize) -> Vec<String> {
    until("a ledger line", || {
        Some(book(world, Book::Ledger)).filter(|ledger| ledger.len() >= lines)
    })
}

fn state(world: &World) -> CharterState {
    let state = block_on(world.board(Role::Owner).get_charter_state());
    state.unwrap()
}

fn cards(world: &World) -> Vec<Value> {
    world.json(&["card", "list"]).as_array().unwrap().clone()
}

/// Has the owner ask for a tick, and returns its ledger line.
fn tick(world: &World) -> String {
    until_true("the last tick to end", || !state(world).ticking);
    let before = book(world, Book::Ledger).len();
    world.pushloop(&["tick"]);
    ledger_of(world, before + 1).remove(before)
}
