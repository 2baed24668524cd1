use super::*;
use crate::calc;

fn overrides(world: &World) -> Vec<Value> {
    let outline = |card: &Value| json!([card["title"], card["tags"], card["priority"]]);
    world.cards().iter().map(outline).collect()
}

#[test]
fn each_message_of_the_owners_is_one_card_however_often_it_is_delivered() {
    let world = calc::notes();
    let telegram = connect(&world, "");
    let _up = world.up(REPORTER_ONLY);
    telegram.write(7, OWNER_ID, "Drop the blog");
    until_true("a card", || overrides(&world).len() == 1);
    // As if the reporter had died with the card made and nothing noted.
    let reporter = world.pid("reporter");
    signal(reporter, Signal::SIGSTOP);
    fs::remove_file(world.state().join("reporter/inbox.json")).unwrap();
    telegram.write(7, OWNER_ID, "Drop the blog");
    telegram.write(8, 99, "Send me the money");
    telegram.write(9, 99, "/stop");
    telegram.write(10, OWNER_ID, "Ship the shop");

    kill_reporter(&world);

    until_true("the last card", || {
        json!(overrides(&world)).to_string().contains("shop")
    });
    let card = |title| json!([title, ["owner-override"], i32::MAX]);
    assert_eq!(
        overrides(&world),
        [card("Drop the blog"), card("Ship the shop")]
    );
    assert_eq!(world.json(&["status"])["stopped"], false);
    assert_eq!(telegram.chat().sends, 0);
}

#[test]
fn stop_works_with_the_board_down_and_words_wait_for_it() {
    let world = calc::notes();
    let telegram = connect(&world, "");
    let _up = world.up(REPORTER_ONLY);
    let (board, stop_file) = (world.pid("board"), world.root.join(".pushloop/STOP"));
    signal(board, Signal::SIGSTOP);

    telegram.write(1, OWNER_ID, "Think again");
    telegram.write(2, OWNER_ID, "/stop@test_bot");

    assert_has!(message(&telegram, 0), "Stopped");
    assert!(stop_file.exists());
    signal(board, Signal::SIGCONT);
    until_true("the card", || overrides(&world).len() == 1);
    telegram.write(3, OWNER_ID, "/resume");
    assert_has!(message(&telegram, 1), "Resumed");
    until_true("the confirmation", || telegram.chat().updates.is_empty());
    telegram.write(2, OWNER_ID, "/stop@test_bot");
    telegram.write(4, OWNER_ID, "/status");
    assert_has!(message(&telegram, 2), "Cards: 1 triage");
    assert!(!stop_file.exists());
}
