//! When the critic is next measured. The board then holds it back until the model is idle.

use std::time::Duration;

use proto::CharterState;

use super::millis;

/// A charter's first day goes to its own work.
const FIRST_WAIT: Duration = Duration::from_secs(24 * 3600);

pub(crate) fn is_due(state: &CharterState, every: Duration, now: i64) -> bool {
    if every.is_zero() || state.started_at == 0 {
        return false;
    }
    match state.calibrated_at {
        0 => now - state.started_at >= millis(every.min(FIRST_WAIT)),
        // A clock that was set far back must not put it off for that long.
        last => (now - last).abs() >= millis(every),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_due_after_the_first_day_and_then_a_week_after_the_last() {
        let (day, week) = (millis(FIRST_WAIT), 7 * FIRST_WAIT);
        let mut state = CharterState::default();
        assert!(!is_due(&state, week, 100 * day));
        state.started_at = 100 * day;
        assert!(!is_due(&state, week, 101 * day - 1));
        assert!(is_due(&state, week, 101 * day));
        assert!(!is_due(&state, Duration::ZERO, 101 * day));
        state.calibrated_at = 102 * day;
        assert!(!is_due(&state, week, 109 * day - 1));
        assert!(is_due(&state, week, 109 * day));
    }
}
