use std::time::Duration;

use super::*;
use crate::rules::schedule::{Due, Moment, due, gate_holds};

const MINUTE: i64 = 60_000;

/// What is due this long after a tick ended, in a project that is otherwise idle.
fn after(millis: i64, change: impl FnOnce(&mut CharterState, &mut Moment)) -> Option<Due> {
    let mut state = CharterState {
        last_tick_at: START,
        last_tick_ended_at: START,
        ..CharterState::default()
    };
    let mut moment = Moment {
        now: START + millis,
        interval: Duration::from_secs(30 * 60),
        starting: false,
        gate_holds: false,
        card_ready: false,
        override_waiting: false,
    };
    change(&mut state, &mut moment);
    due(&state, &moment)
}

#[test]
fn an_idle_project_costs_one_tick_an_interval_whatever_the_clock_does() {
    assert_eq!(after(0, |_, it| it.starting = true), Some(Due::Start));
    assert_eq!(after(29 * MINUTE, |_, _| {}), None);
    assert_eq!(after(30 * MINUTE, |_, _| {}), Some(Due::Interval));
    for (jump, why) in [
        (480 * MINUTE, Due::Interval),
        (-60 * MINUTE, Due::ClockWentBack),
    ] {
        assert_eq!(after(jump, |_, _| {}), Some(why));
        assert_eq!(after(jump, |it, _| it.ticking = true), None);
        assert_eq!(after(jump, |it, _| it.last_tick_ended_at += jump), None);
    }
}

#[test]
fn an_early_tick_needs_an_ended_card_an_idle_builder_and_some_hope() {
    let ended = |change: fn(&mut CharterState, &mut Moment)| {
        after(1, |state, moment| {
            state.card_ended = true;
            change(state, moment);
        })
    };
    assert_eq!(ended(|_, _| {}), Some(Due::BuilderIdle));
    assert_eq!(ended(|_, it| it.card_ready = true), None);
    assert_eq!(ended(|it, _| it.measuring = true), None);
    assert_eq!(ended(|it, _| it.blocked_streak = 6), None);
}

#[test]
fn failed_ticks_back_off_even_with_an_override_waiting() {
    for (failures, pause) in [(1, 10_000), (2, 30_000), (3, 90_000), (500, 30 * MINUTE)] {
        let failing = |state: &mut CharterState, moment: &mut Moment| {
            (state.failed_ticks, state.card_ended) = (failures, true);
            moment.override_waiting = true;
        };
        assert_eq!(after(pause - 1, failing), None);
        assert_eq!(after(pause, failing), Some(Due::Retry));
    }
}

#[test]
fn once_the_gate_holds_only_the_owner_causes_a_tick() {
    let held = |told| {
        after(DAY_MILLIS, |_, it| {
            (it.gate_holds, it.override_waiting) = (true, told)
        })
    };
    assert_eq!([held(false), held(true)], [None, Some(Due::OwnerSpoke)]);
}

#[test]
fn a_gate_that_was_raised_since_it_held_is_open_again() {
    let charter = "Make it.\n# Launch gate\n- One: `true`\n";
    let mut facts = facts_of(charter);
    facts.measure_as_holding(&facts.charter.gate[0].check.clone());
    facts.state.gate_held_at = START;
    assert!(gate_holds(&facts.charter, &facts.state));
    let raised = Charter::parse(&format!("{charter}- Two: `false`")).unwrap();
    assert!(!gate_holds(&raised, &facts.state));
}
