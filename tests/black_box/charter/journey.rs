//! A small charter, from an empty folder to its launch brief.

use std::sync::{Arc, Mutex};

use axum::{Router, http::StatusCode, routing::get};

use super::*;

const SOCKS: &str = "\
# Socks\r\n\r\n## GOAL\r\n\r\nSell socks by post.\r\n\r\n## Product source\r\n\r\n{source}\r\n\r\n\
## Phase 1: Discover\r\n\r\n- Buyers: `{ file = “buyers.md”, headings = [“Buyer”] }`\r\n\r\n\
## Launch gate\r\n\r\n- Buyers: `{ file = \"buyers.md\", headings = [\"Buyer\"] }`\r\n\
- A shop: `test -f shop.txt`\r\n- A price: `grep -q 9 price.txt`\r\n";

/// Answers from what each request shows, as a model has to.
fn model(asked: &Asked) -> Say {
    let opening = asked.opening();
    let shows = |text: &str| opening.contains(text);
    match asked.role_and_round() {
        ("driver", 0) if shows("# The owner says") => add("Set the price", "C3"),
        ("driver", 0) if shows("It is empty") => add("Find the buyers", "C1"),
        ("driver", 1) if shows("It is empty") => add("Open the shop", "C2"),
        ("driver", 0) if shows(" (blocked") => rewrite(asked, "Do without a till."),
        ("driver", _) => finish_tick("The price is the unknown."),
        ("critic", _) => accept(),
        (_, 0) if shows("Set the price") => write("price.txt", "9"),
        (_, 0) if shows("Do without a till") => write("shop.txt", "open"),
        (_, 0) if shows("Open the shop, and") => give_up("there is no till"),
        (_, 0) if shows("Why it was sent back") => write("buyers.md", "# Buyer\nWalkers.\n"),
        (_, 0) => write("buyers.md", "Walkers.\n"),
        _ => submit(),
    }
}

#[test]
fn a_charter_goes_from_an_empty_folder_to_its_launch_brief() {
    let page = Arc::new(Mutex::new((StatusCode::OK, "Socks of wool.")));
    let served = page.clone();
    let serve = move || std::future::ready(*served.lock().unwrap());
    // On loopback, and not in `web.allow_hosts`.
    let product = Server::start(Router::new().route("/socks", get(serve)));
    let world = World::without_repository();
    world.json(&["init"]);
    world.configure("model.context_tokens = 8192");
    let charter = SOCKS.replace("{source}", &product.url("/socks"));
    world.write("CHARTER.md", &charter);
    world.model.answer(model);
    let last_opening = || world.model.asked_by("driver").pop().unwrap().opening();

    let _up = world.up(&[]);
    until_true("a tick that sees both cards done", || {
        let ticks = world.model.asked_by("driver");
        let mut openings = ticks.iter().map(Asked::opening);
        openings.any(|it| it.contains("C1 [holds]") && it.contains("C2 [holds]"))
    });
    assert_has!(last_opening(), "Socks of wool.", "Phase Discover has ended");
    let ledger = world.exported("LEDGER.md", "second attempts: 1");
    assert_has!(ledger, "in place of card", "bounces: code 1");

    *page.lock().unwrap() = (StatusCode::OK, "Socks of silk.");
    assert_has!(tick(&world), "The product page changed");
    assert_has!(last_opening(), "-Socks of wool.", "+Socks of silk.");
    world.exported("research/product-source.md", "Socks of silk.");

    *page.lock().unwrap() = (StatusCode::BAD_GATEWAY, "Try later.");
    assert_has!(tick(&world), "was down", "snapshot stood in");
    assert_has!(last_opening(), "502", "Socks of silk.");
    assert_eq!(state(&world).gate_held_at, 0);

    world.pushloop(&["tell", "Charge 9 a pair."]).expect_code(0);
    until_true("the gate to hold", || state(&world).gate_held_at != 0);

    world.exported("DECISIONS.md", "Charge 9 a pair.");
    let log = world.git(&["log", "--no-merges", "--format=%s", "main..pushloop/work"]);
    assert_eq!(log, "Set the price\nOpen the shop\nFind the buyers");
    assert!(last_opening().starts_with("# The owner says"));
    assert!(!world.model.asked_by("driver")[0].tools().contains(&"run"));
}
