use std::net::TcpListener;

use super::*;
use crate::calc;

#[test]
fn a_huge_digest_arrives_once_through_a_502_a_restart_and_a_429() {
    let world = calc::notes();
    let telegram = connect(&world, "");
    let services = world.up(&["--only", "board"]);
    let decisions = vec![format!("<b>*stray_ [markup {}", "🎉".repeat(300)); 30];
    tick(&world, Terms::default(), "A note", &decisions, Vec::new());
    for _ in 0..3 {
        world.add_card(&"🎉".repeat(100), "false");
    }
    let faults = [Fault::BadGateway, Fault::Flood(3), Fault::NoReceipt];
    telegram.chat().faults.extend(faults);
    set_schedule(&world, "2000-01-01");

    let _up = world.up(REPORTER_ONLY);
    until_true("the 502", || reporter_log(&world).contains("answered 502"));
    assert_eq!(world.json(&["status"])["metrics"]["messages_sent_24h"], 0);
    kill_reporter(&world);

    assert_has!(
        message(&telegram, 0),
        "<b>*stray_ [markup 🎉",
        "➡️ Next",
        "more"
    );
    until_true("the receipt", || {
        world.json(&["status"])["metrics"]["messages_sent_24h"] == 1
    });
    kill_reporter(&world);
    telegram.write(1, OWNER_ID, "/status");
    assert_has!(message(&telegram, 1), "Cards: 3 ready");
    assert_eq!(telegram.chat().sends, 5);
    assert_eq!(telegram.chat().early_sends, 0);
    drop(services);
}

#[test]
fn one_command_connects_the_owner_and_a_digest_needs_no_up() {
    let (world, telegram) = (calc::notes(), FakeTelegram::start());
    world.configure(&format!("# Mine.\ntelegram.api_url = {:?}", telegram.url()));
    world.refuses(&["telegram"], &["secret set TELEGRAM_BOT_TOKEN"]);
    world.refuses(&["digest", "--send"], &["pushloop telegram"]);
    world.json(&["secret", "set", "TELEGRAM_BOT_TOKEN", BOT_TOKEN]);
    telegram.write(1, 99, "Me first");
    telegram.write(2, OWNER_ID, "/start");
    assert_has!(
        world.pushloop(&["telegram"]).expect_code(1).stderr,
        "--owner"
    );
    telegram.chat().updates.remove(0);

    assert_eq!(
        world.json(&["telegram"]),
        json!({"chat_id": OWNER_ID, "owner_id": OWNER_ID})
    );

    world.exported("pushloop.toml", "# Mine.");
    assert!(telegram.chat().updates.is_empty());
    world.add_card(&format!("Hide {BOT_TOKEN}"), "false");
    let sent = world.json(&["digest", "--send"]);
    assert_fields!(sent, text = message(&telegram, 1), message_id = 2);
    assert_has!(sent["text"], "#1 Hide ");
    assert_lacks!(sent, BOT_TOKEN);
}

#[test]
fn the_token_appears_nowhere_when_telegram_is_unreachable() {
    let world = calc::notes();
    // It hangs up on everyone.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    world.configure(&format!(
        "telegram = {{ api_url = 'http://{}', chat_id = 1 }}\ndigest.at = '00:00'",
        listener.local_addr().unwrap()
    ));
    std::thread::spawn(move || listener.incoming().for_each(drop));
    world.json(&["status"]);
    set_schedule(&world, "2000-01-01");
    let verbose = |arguments| {
        let mut command = world.command(arguments);
        command.env("PUSHLOOP_LOG", "trace");
        Running::start(command.env("TELEGRAM_BOT_TOKEN", BOT_TOKEN))
    };

    let up = verbose(&["up", "--only", "reporter"]);
    until_true("a failed poll and a failed send", || {
        let log = reporter_log(&world);
        log.contains("WARN Telegram gave no") && log.contains("was not sent")
    });

    let setup = verbose(&["telegram"]).wait().expect_code(1);
    let status = world.pushloop(&["status"]).stdout;
    assert_has!(status, "messages are waiting");
    let files = files_in(&world.folder).into_values();
    let files = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    for text in files.chain([setup.stderr, status, up.stdout(), up.stderr()]) {
        assert_lacks!(text, "AAH-not-a-real");
    }
}

#[test]
fn a_time_or_zone_that_does_not_exist_is_refused() {
    let world = calc::notes();
    world.configure("digest.at = '25:00'");
    world.refuses(&["digest"], &["digest.at", "07:45"]);
    world.configure("digest.time_zone = 'London'");
    world.refuses(&["digest"], &["digest.time_zone", "Europe/London"]);
}
