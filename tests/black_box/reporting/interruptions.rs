use super::*;
use crate::calc;

/// A builder is refused money, and then gives up for want of a key.
fn hit_both_walls(world: &World) {
    world.add_card("Take payments", "false");
    let builder = world.board(Role::Builder);
    block_on(async {
        let token = claim(&builder).await;
        let request = RequestSpendRequest {
            token,
            usd: 80.0,
            purpose: "a domain".into(),
        };
        builder.request_spend(request).await.unwrap();
        let release = ReleaseRequest {
            token,
            cause: Cause::Blocked.into(),
            reason: "no key".into(),
            missing_credential: "PAY_KEY".into(),
            ..ReleaseRequest::default()
        };
        builder.release(release).await.unwrap();
    });
}

#[test]
fn money_and_credentials_interrupt_once_each_across_restarts() {
    let world = calc::notes();
    let telegram = connect(&world, "");
    let _up = world.up(REPORTER_ONLY);
    let terms = Terms {
        spend_cap_usd: 50.0,
        ..Terms::default()
    };
    tick(&world, terms, "", &[], Vec::new());

    hit_both_walls(&world);

    assert_has!(message(&telegram, 0), "$80.00", "cap of $50.00", "a domain");
    assert_has!(message(&telegram, 1), "PAY_KEY", "card unblock");
    hit_both_walls(&world);
    let polls = telegram.chat().polls;
    kill_reporter(&world);
    until_true("a poll", || telegram.chat().polls > polls);
    telegram.write(1, OWNER_ID, "/status");
    assert_has!(message(&telegram, 2), "Cards: 2 blocked");
    world.exported("status/spend.md", "Refused");
}

#[test]
fn the_watchdog_says_once_that_the_board_is_down() {
    let world = calc::notes();
    let telegram = connect(&world, "digest.watchdog.every = '1s'");
    let _up = world.up(REPORTER_ONLY);
    let board = world.pid("board");

    signal(board, Signal::SIGSTOP);
    let said = message(&telegram, 0);
    world.exported("status/alerts.txt", "The board is down.");
    signal(board, Signal::SIGCONT);

    assert_has!(said, "The board is down.");
    let config = contents(world.root.join("pushloop.toml"));
    world.configure(&format!("{config}digest.watchdog.idle_after = '1s'"));
    kill_reporter(&world);
    until_true("a look that finds idleness", || {
        reporter_log(&world).contains("watchdog: Nothing has been done")
    });
    telegram.write(1, OWNER_ID, "/status");
    assert_has!(message(&telegram, 1), "Cards: none");
}

#[test]
fn a_plain_run_neither_speaks_nor_listens() {
    let world = calc::world();
    let keys = "digest.watchdog = { every = '1s', idle_after = '0s' }";
    let telegram = connect(&world, keys);
    set_schedule(&world, "2000-01-01");
    world.play(calc::implement("-"));
    let before = world.checkout();

    calc::run_goal(&world, calc::FROM_IMPLEMENT, 0);

    let chat = telegram.chat();
    assert_eq!((chat.sends, chat.polls), (0, 0));
    assert!(world.checkout() == before);
}
