//! The charter's own metrics, against its targets.

use chat::DAY;
use proto::{Group, MetricPoint, Target};

use crate::{Facts, Metric};

pub(crate) fn charter_metrics(facts: &Facts) -> Vec<Metric> {
    let measured = facts.standings(Group::Metric);
    measured
        .filter_map(|standing| Some(metric(facts, &standing.name, standing.figure()?)))
        .collect()
}

fn metric(facts: &Facts, name: &str, value: f64) -> Metric {
    let points = facts.points.get(name).map_or(&[][..], Vec::as_slice);
    let targets = facts.charter.terms.iter().flat_map(|terms| &terms.targets);
    let (weekly, dated): (Vec<&Target>, Vec<&Target>) = targets
        .filter(|target| target.metric == name)
        .partition(|target| target.rises_weekly);
    let today = facts.day().unwrap_or(1);
    let (due, ahead): (Vec<&Target>, Vec<&Target>) = dated
        .iter()
        .partition(|target| i64::from(target.day) <= today);
    let due = due.into_iter().max_by_key(|target| target.day);
    let next = ahead.into_iter().min_by_key(|target| target.day);

    let (mut aims, mut verdicts) = (Vec::new(), Vec::new());
    if let Some(due) = due {
        verdicts.push(value >= due.value);
    }
    // A missed target matters more than the next one.
    if let Some(target) = due.filter(|due| value < due.value).or(next).or(due) {
        aims.push(format!(
            "target {} by day {}",
            figure(target.value),
            target.day
        ));
        verdicts.extend((value >= target.value).then_some(true));
    }
    let mut note = None;
    if !weekly.is_empty() {
        aims.push("should rise weekly".to_owned());
        let before = last_until(points, facts.now() - 7 * DAY).map(|point| point.value);
        verdicts.extend(before.map(|before| value > before));
        note = before.map(|before| format!("{} a week ago", figure(before)));
    }
    Metric {
        key: None,
        label: name.to_owned(),
        value,
        shown: figure(value),
        aim: (!aims.is_empty()).then(|| aims.join(", ")),
        healthy: verdicts.into_iter().reduce(|all, holds| all && holds),
        note,
        trend: trend(points, facts.now()),
    }
}

fn last_until(points: &[MetricPoint], until: i64) -> Option<&MetricPoint> {
    points.iter().rfind(|point| point.at <= until)
}

fn trend(points: &[MetricPoint], now: i64) -> Vec<Option<f64>> {
    let ends = (0..14).rev().map(|days_ago| now - days_ago * DAY);
    let days = ends.map(|end| last_until(points, end).filter(|point| point.at > end - DAY));
    days.map(|point| point.map(|point| point.value))
        .skip_while(Option::is_none)
        .collect()
}

/// With at most three decimals.
fn figure(value: f64) -> String {
    ((value * 1000.0).round() / 1000.0).to_string()
}
