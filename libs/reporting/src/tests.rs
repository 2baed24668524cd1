use jiff::{Timestamp, tz::TimeZone};
use proto::*;
use serde_json::json;

use crate::{digest::fit, *};

const NOW: i64 = 20_000 * DAY;

fn facts() -> Facts {
    Facts {
        name: "shop".into(),
        zone: TimeZone::UTC,
        stopped: false,
        since: NOW - DAY,
        overview: Overview {
            at: NOW,
            ..Overview::default()
        },
        charter: CharterState::default(),
        points: Default::default(),
        ledger: Vec::new(),
        decisions: Vec::new(),
        outbox: Outbox::default(),
        has_telegram: false,
    }
}

fn day(accepted: u64, bounced_by_checks: u64, bounced_by_model: u64) -> Tally {
    Tally {
        done: accepted,
        accepted,
        bounced_by_checks,
        bounced_by_model,
        ..Tally::default()
    }
}

fn measured(group: Group, name: &str, value: Option<f64>) -> Option<Measurement> {
    let result = CheckResult {
        outcome: Outcome::Passed.into(),
        detail: "it answered 200".into(),
        value,
        ..CheckResult::default()
    };
    let standing = Standing {
        group: group.into(),
        name: name.into(),
        result: Some(result),
    };
    Some(Measurement {
        standings: vec![standing],
        ..Measurement::default()
    })
}

/// The local times at which digests go out, for a reporter that looks at each of these times.
fn turns(at: (i8, i8), looks: impl IntoIterator<Item = i64>) -> Vec<String> {
    let zone = TimeZone::get("America/New_York").unwrap();
    let (mut schedule, mut turns) = (Schedule::default(), Vec::new());
    for now in looks {
        schedule.began_at.get_or_insert(now);
        if let Some(date) = schedule.due(now, &zone, at) {
            schedule.last_date = date;
            turns.push(local(now, &zone, "%d %H:%M"));
        }
    }
    turns
}

fn millis(time: &str) -> i64 {
    time.parse::<Timestamp>().unwrap().as_millisecond()
}

#[test]
fn there_is_one_digest_for_each_local_date_across_both_clock_changes() {
    let minutes_from =
        |start| (0..3 * 24 * 60 - 90).map(move |minute| millis(start) + minute * 60_000);
    let spring = |at| turns(at, minutes_from("2026-03-07T00:00-05:00"));
    let autumn = |at| turns(at, minutes_from("2026-10-31T00:00-04:00"));
    assert_eq!(spring((1, 30)), ["07 01:30", "08 01:30", "09 01:30"]);
    assert_eq!(spring((2, 30)), ["07 02:30", "08 03:30", "09 02:30"]);
    assert_eq!(spring((7, 45)), ["07 07:45", "08 07:45", "09 07:45"]);
    assert_eq!(autumn((1, 30)), ["31 01:30", "01 01:30", "02 01:30"]);
    assert_eq!(autumn((2, 30)), ["31 02:30", "01 02:30", "02 02:30"]);
    assert_eq!(autumn((7, 45)), ["31 07:45", "01 07:45", "02 07:45"]);
}

#[test]
fn days_of_sleep_cost_one_late_digest_and_a_first_start_or_a_clock_set_back_none() {
    let noon = millis("2026-06-01T12:00-04:00");
    let looks = [0, 1, 72, 71, 48, 73].map(|hours| noon + hours * HOUR);
    assert_eq!(turns((7, 45), looks), ["04 12:00"]);
}

#[test]
fn a_topic_interrupts_once_in_24_hours_counted_from_its_arrival() {
    let mut outbox = Outbox::default();
    let raise = |outbox: &mut Outbox, topic, hours| {
        outbox.interrupt(topic, "news".into(), hours * HOUR, hours * HOUR);
        outbox.waiting.len()
    };
    assert_eq!(raise(&mut outbox, Topic::Watchdog, 0), 1);
    assert_eq!(raise(&mut outbox, Topic::Watchdog, 25), 1);
    outbox.close(1, Some(7), 30 * HOUR);
    assert_eq!(raise(&mut outbox, Topic::Watchdog, 53), 0);
    assert_eq!(raise(&mut outbox, Topic::Credential, 53), 1);
    assert_eq!(raise(&mut outbox, Topic::Watchdog, 54), 2);
}

#[test]
fn what_was_not_measured_is_left_out() {
    let mut facts = facts();
    facts.charter.measurement = measured(Group::Metric, "signups", None);
    assert_eq!(prometheus(&facts), "");
    facts.overview.days = vec![day(0, 0, 0)];
    assert_eq!(json!(metrics_json(&facts)), json!({"cards_done_24h": 0}));
}

#[test]
fn a_soft_critic_is_named_after_two_days() {
    let suggests = |days: &[Tally]| {
        let mut facts = facts();
        facts.overview.days = days.into();
        digest(&facts).contains("another family")
    };
    assert!(suggests(&[day(9, 1, 0), day(9, 0, 1)]));
    assert!(!suggests(&[day(9, 0, 0)]));
    assert!(!suggests(&[day(8, 1, 1), day(9, 0, 0)]));
    assert!(!suggests(&[day(0, 0, 0), day(9, 0, 0)]));
}

#[test]
fn a_charter_metric_is_judged_by_the_target_that_is_due() {
    let line = |day: i64, value| {
        let mut facts = facts();
        let target = |day, value| Target {
            metric: "a \"b\"".into(),
            day,
            value,
            rises_weekly: false,
        };
        facts.charter.terms = Some(Terms {
            targets: vec![target(7, 10.0), target(30, 50.0)],
            ..Terms::default()
        });
        facts.charter.started_at = NOW - (day - 1) * DAY;
        facts.charter.measurement = measured(Group::Metric, "a \"b\"", Some(value));
        assert!(prometheus(&facts).contains(r#"pushloop_charter_metric{name="a \"b\""} "#));
        let metric = metrics(&facts).remove(0);
        (metric.aim.unwrap(), metric.healthy)
    };
    assert_eq!(line(6, 3.0), ("target 10 by day 7".into(), None));
    assert_eq!(line(7, 3.0), ("target 10 by day 7".into(), Some(false)));
    assert_eq!(line(8, 12.0), ("target 50 by day 30".into(), Some(true)));
}

#[test]
fn the_launch_brief_rides_digests_until_one_has_arrived() {
    let mut facts = facts();
    facts.charter.measurement = measured(Group::Gate, "The shop is up", None);
    facts.charter.gate_held_at = NOW - 3 * DAY;
    facts
        .outbox
        .post(Topic::Digest, String::new(), NOW - 2 * DAY);
    assert!(digest(&facts).contains("Launch brief\n• The shop is up: it answered 200"));
    facts.outbox.close(1, Some(7), NOW);
    assert!(!digest(&facts).contains("Launch brief"));
}

#[test]
fn a_crowded_day_fits_one_message_and_keeps_every_section() {
    let mut facts = facts();
    let card = CardBrief {
        title: "🎉".repeat(200),
        reason: "🎉".repeat(200),
        parked: true,
        ..CardBrief::default()
    };
    let column = |status: Status| Column {
        status: status.into(),
        count: 500,
        cards: vec![card.clone(); 30],
    };
    facts.overview.columns = Status::COLUMNS.map(column).into();
    (facts.overview.shipped, facts.overview.shipped_count) = (vec![card.clone(); 30], 500);
    facts.overview.days = vec![day(6, 3, 1)];
    facts.decisions = vec![
        Note {
            at: NOW,
            text: "🎉".repeat(900),
            ..Note::default()
        };
        30
    ];

    let text = digest(&facts);

    assert!(telegram::units(&text) < telegram::MESSAGE_UNITS_MAX);
    let rate = "Bounce rate: 40% (healthy 20–60%) · 3 by checks, 1 by the critic's model";
    for part in [
        "Shipped (500)\n•",
        "In review (500)\n•",
        "Next\n•",
        "Decisions\n•",
        "Parked",
        rate,
    ] {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
    assert_eq!(fit("🎉🎉🎉", 4), "🎉…");
}
