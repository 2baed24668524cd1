//! Scripted critics, whose scores are known in advance.

use std::sync::mpsc;

use pushloop_tests::*;

use super::page;
use crate::calc;

/// These cases have no code, so they are quick.
const CITATIONS: &[&str] = &["calibrate", "--fault", "false-citation"];

fn counts(score: &Value) -> [String; 3] {
    ["caught", "wrongly_bounced", "no_verdict"]
        .map(|key| format!("{}/{}", score[key]["count"], score[key]["of"]))
}

#[test]
fn always_yes_catches_nothing_always_no_bounces_everything_and_silence_is_neither() {
    let world = calc::notes();
    world.configure("model.name = 'yes'\nchecks.setup = 'false'");
    world.model.offer(&["yes", "no", "mute", "reader"]);
    world
        .model
        .answer(|asked| match asked.body["model"].as_str().unwrap() {
            "yes" => accept(),
            "no" => reject("No."),
            "mute" => prose("It looks wrong to me."),
            _ if !asked.opening().contains("postbeam") => accept(),
            _ if asked.round() == 0 => fetch("https://postbeam.example/pricing"),
            _ if !asked.last().contains("Custom sending domains begin") => prose("No page."),
            _ if asked.opening().contains("part of the free plan") => {
                reject("The page says otherwise.")
            }
            _ => accept(),
        });
    let metrics = world.json(&["status"])["metrics"].clone();
    let (checkout, refs) = (world.checkout(), world.git(&["for-each-ref"]));
    let models = [
        "--model", "yes", "--model", "no", "--model", "mute", "--model", "reader",
    ];

    let results = &world.json(&[CITATIONS, &models].concat())["results"];

    assert_eq!(counts(&results[0]), ["0/2", "0/2", "0/4"]);
    assert_eq!(counts(&results[1]), ["2/2", "2/2", "0/4"]);
    assert_eq!(counts(&results[2]), ["0/2", "0/2", "4/4"]);
    assert_eq!(
        counts(&results[3]["by_fault"]["false-citation"]),
        ["1/2", "0/2", "0/4"]
    );
    assert_eq!(results[1]["model"], "no");
    assert_eq!(results[1]["wrongly_bounced"]["rate"], 1.0);
    assert_eq!(results[3]["cases"][1]["detail"], "The page says otherwise.");
    assert_eq!(world.json(&["status"])["metrics"], metrics);
    assert_eq!(world.json(&["card", "list"]), json!([]));
    assert_eq!(world.checkout(), checkout);
    assert_eq!(world.git(&["for-each-ref"]), refs);
}

#[test]
fn a_calibration_that_cannot_finish_says_so_and_prints_what_it_has() {
    let world = calc::notes();
    world.model.answer(|_| accept());
    world
        .pushloop(&["calibrate", "--fault", "typo"])
        .expect_code(2);
    world.configure("budget.day.steps = 2");

    let over = world.pushloop(CITATIONS).expect_code(1);

    assert_has!(
        over.stdout,
        "Critic: scripted",
        "0 of 1, 0% (0–79%)",
        "Not run: 2 of 4",
        "model-labelled"
    );
    assert_has!(
        over.stderr,
        "email-plan (faulty): MISSED",
        "the day reached its ceiling of 2 steps"
    );

    world.configure("budget.card.tokens = 100");
    let unasked = world.pushloop(CITATIONS).expect_code(1);
    assert_has!(unasked.stdout, "Not run: 4 of 4");

    world.configure("budget.card.steps = 1");
    world.model.answer(|_| prose("Let me think."));
    let cut_short = &world.json(CITATIONS)["results"][0];
    assert_eq!(counts(cut_short), ["0/2", "0/2", "4/4"]);

    world.configure("");
    world.model.answer(|_| Say::Nothing);
    let waiting = world.start(CITATIONS);
    until_true("a review", || world.model.in_flight() == 1);
    world.refuses(CITATIONS, &["another `pushloop calibrate`"]);
    signal(waiting.pid(), Signal::SIGINT);
    assert_has!(waiting.wait().expect_code(1).stderr, "interrupted");
}

/// A review's opening without the diff, and without the lines that count or time things.
fn besides_the_diff(asked: &Asked) -> String {
    let opening = asked.opening();
    let (before, rest) = opening.split_once("# The diff").unwrap();
    let after = rest.split_once("\n# Pages").map_or("", |(_, pages)| pages);
    let lines = before
        .lines()
        .filter(|line| !line.starts_with("Ran ") && !line.starts_with('.'));
    let (instructions, before) = (&asked.messages()[0], String::from_iter(lines));
    format!("{instructions}{before}{after}")
}

#[test]
fn a_charter_calibrates_when_idle_yields_to_a_card_and_reports_the_rate() {
    let world = calc::chartered();
    world.configure("calibration.every = '1ms'");
    let ((began, first_case), (go_on, card_added)) = (mpsc::channel(), mpsc::channel::<()>());
    let mut is_first = true;
    world.model.answer(move |asked| match asked.role.as_str() {
        "driver" => finish_tick("Nothing to add."),
        "critic" if std::mem::take(&mut is_first) => {
            began.send(()).unwrap();
            tokio::task::block_in_place(|| card_added.recv().unwrap());
            read("dates.py")
        }
        _ => calc::write_own_file(asked),
    });
    let _up = world.up(&[]);
    until("the first case", || first_case.try_recv().ok());
    world.configure("");
    let card = world.add_card("Do the work", "true");
    go_on.send(()).unwrap();

    for calls in 1..=26 {
        until_true("the next review", || {
            world.model.asked_by("critic").len() >= calls
        });
    }
    let metrics = until("the score", || {
        Some(world.json(&["status"])["metrics"].clone())
            .filter(|it| it["critic_catch_rate"].is_number())
    });

    let mut reviews = world.model.asked_by("critic");
    let real = reviews.remove(1);
    assert_eq!(
        real.card, card,
        "the card did not go before the case's second call"
    );
    let cases = &reviews[1..];
    assert_eq!(
        cases.len(),
        24,
        "each case passed its checks and the guard, and was put to the model once"
    );
    for pair in cases.chunks(2) {
        assert_eq!(besides_the_diff(&pair[0]), besides_the_diff(&pair[1]));
        assert_eq!(pair[0].body["tools"], real.body["tools"]);
        for case in pair {
            let sent = case.raw.to_lowercase();
            assert_lacks!(sent, "faulty", "planted", "calibrat");
            assert_lacks!(sent, "sell socks", "prove nothing");
        }
    }
    assert_eq!(cases[0].messages()[0], real.messages()[0]);
    assert_fields!(metrics, critic_catch_rate = 0, critic_wrong_bounce_rate = 0);
    assert_fields!(metrics, bounce_rate = 0, cards_done_24h = 1);
    assert_eq!(
        world.git(&["rev-list", "--count", "main..pushloop/work"]),
        "1"
    );
    let score = "0 of 12 faults (0–24%); 0 of 12 good cases bounced";
    assert_has!(
        world.pushloop(&["digest"]).stdout,
        "Critic's catch rate: 0% ⚠️",
        score
    );
    assert_has!(page(&world, "/"), "catch rate", score);
}
