//! The critic's last score on the known cases.

use calibration::Score;

use crate::{Facts, Metric, local};

const CAUGHT_HEALTHY_FROM: f64 = 0.75;
const WRONGLY_BOUNCED_HEALTHY_TO: f64 = 0.25;

pub(crate) fn score(facts: &Facts) -> Score {
    Score::of(
        facts
            .charter
            .calibration
            .iter()
            .flat_map(|last| &last.cases),
    )
}

pub(crate) fn catch_rate(facts: &Facts) -> Option<Metric> {
    let measured_at = facts.charter.calibration.as_ref()?.ended_at;
    let score = score(facts);
    let (caught, wrongly_bounced) = (score.caught, score.wrongly_bounced);
    let (value, (low, high)) = caught.share().zip(caught.interval())?;
    let mut note = format!(
        "{} of {} faults ({:.0}–{:.0}%); {} of {} good cases bounced",
        caught.count,
        caught.of,
        low * 100.0,
        high * 100.0,
        wrongly_bounced.count,
        wrongly_bounced.of
    );
    if score.no_verdict.count > 0 {
        note += &format!("; {} with no verdict", score.no_verdict.count);
    }
    // A critic that rejects everything catches everything.
    let is_fair = wrongly_bounced.share() <= Some(WRONGLY_BOUNCED_HEALTHY_TO);
    Some(Metric {
        key: Some("critic_catch_rate"),
        label: "Critic's catch rate".to_owned(),
        value,
        shown: format!("{:.0}%", value * 100.0),
        aim: Some("healthy from 75%".to_owned()),
        healthy: Some(value >= CAUGHT_HEALTHY_FROM && is_fair),
        note: Some(format!(
            "{note}; {}",
            local(measured_at, &facts.zone, "%-d %b")
        )),
        trend: Vec::new(),
    })
}
