//! Finds where a replay left its recording.

use std::{collections::BTreeSet, time::Duration};

use serde::Serialize;
use similar::TextDiff;

use crate::{Attempt, Check, RecordedRun, Review, Script, Step, noise};

const DIFF_BYTES_MAX: usize = 4_000;
const DIFF_TIME_MAX: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct Comparison {
    /// The first step or review that came out otherwise.
    pub divergence: Option<Difference>,
    /// Steps before it that ended alike, and printed or left something else.
    pub other_output: Vec<Difference>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub run: String,
    /// For a review, the step before it. 0 is before any.
    pub step: usize,
    /// Such as `step 3 (run: make)`.
    pub place: String,
    pub how: String,
    /// From the run to the replay.
    pub diff: String,
}

/// What happened, in order. An attempt that left nothing, such as one that was put off, is not here.
#[derive(Clone, Copy)]
enum Moment<'a> {
    Trial(&'a Check),
    Step(&'a Step),
    /// With the step before it.
    Review(&'a Review, usize),
}

fn moments(run: &RecordedRun) -> Vec<Moment<'_>> {
    let mut moments = Vec::from_iter(run.trial.as_ref().map(Moment::Trial));
    let mut last = 0;
    for attempt in &run.attempts {
        moments.extend(attempt.steps.iter().map(Moment::Step));
        last += attempt.steps.len();
        moments.extend(attempt.review.iter().map(|it| Moment::Review(it, last)));
    }
    moments
}

/// Compares as far as the run went, or up to the step `until`.
pub fn compare(then: &RecordedRun, now: &RecordedRun, until: Option<usize>) -> Comparison {
    let (recorded, replayed) = (moments(then), moments(now));
    let mut found = Finder {
        run: then,
        pairs: Vec::new(),
        reviewed: 0,
        comparison: Comparison::default(),
    };
    for (position, &moment) in recorded.iter().enumerate() {
        let again = replayed.get(position).copied();
        found.comparison.divergence = match (moment, again) {
            (Moment::Trial(then), Some(Moment::Trial(now))) => found.in_check(moment, then, now),
            (Moment::Step(then), Some(Moment::Step(now))) => found.in_step(then, now),
            (Moment::Review(then, _), Some(Moment::Review(now, _))) => {
                found.reviewed = found.pairs.len();
                found.in_review(moment, then, now)
            }
            // The checks passed in the run, which is why its critic took this step.
            (Moment::Step(step), Some(Moment::Review(now, _))) => {
                let has_step =
                    |attempt: &&Attempt| attempt.steps.iter().any(|it| it.index == step.index);
                let attempt = then.attempts.iter().find(has_step);
                found.in_lost_review(step, attempt.and_then(|it| it.review.as_ref()), now)
            }
            (Moment::Review(then, _), _) if now.reason.contains(Script::OUT_OF_ORDER) => {
                let how = "the harness sent the work back in the run, and lets it through now";
                Some(found.difference(moment, how, diff(&then.findings.join("\n"), "")))
            }
            _ => {
                let how = format!("the replay did not get there: {}", now.reason);
                Some(found.difference(moment, &how, String::new()))
            }
        };
        let is_last = matches!(moment, Moment::Step(step) if Some(step.index) == until);
        if is_last || found.comparison.divergence.is_some() {
            break;
        }
    }

    if let Some(first) = &found.comparison.divergence {
        let others = &mut found.comparison.other_output;
        others.retain(|other| other.step < first.step);
    } else {
        found.note_unreviewed_files();
    }

    found.comparison
}

struct Finder<'a> {
    run: &'a RecordedRun,
    /// The steps so far: the run's, and the replay's.
    pairs: Vec<(&'a Step, &'a Step)>,
    /// How many of them came before the last review.
    reviewed: usize,
    comparison: Comparison,
}

impl<'a> Finder<'a> {
    fn difference(&self, moment: Moment, how: &str, diff: String) -> Difference {
        let (step, place) = match moment {
            Moment::Trial(_) => (0, "the test command, before step 1".to_owned()),
            Moment::Step(step) => {
                let call = text::one_line(&format!("{}: {}", step.tool, step.subject), 200);
                (step.index, format!("step {} ({call})", step.index))
            }
            Moment::Review(_, after) => (after, format!("the review after step {after}")),
        };
        Difference {
            run: self.run.id.clone(),
            step,
            place,
            how: text::one_line(how, 1_000),
            diff,
        }
    }

    fn in_step(&mut self, then: &'a Step, now: &'a Step) -> Option<Difference> {
        self.pairs.push((then, now));
        let how = match (then.failed, now.failed) {
            (false, true) => "it worked in the run, and fails now",
            (true, false) => "it failed in the run, and works now",
            _ if noise::is_alike(&then.output, &now.output) => return None,
            _ => "it printed something else",
        };
        let diff = steady_diff(&then.output, &now.output);
        let difference = self.difference(Moment::Step(then), how, diff);
        if then.failed != now.failed {
            return Some(difference);
        }
        self.comparison.other_output.push(difference);
        None
    }

    fn in_check(&self, moment: Moment, then: &Check, now: &Check) -> Option<Difference> {
        let how = format!(
            "the check `{}` {} in the run, and {} now",
            then.check, then.outcome, now.outcome
        );
        let differs = then.outcome != now.outcome;
        differs.then(|| self.difference(moment, &how, steady_diff(&then.output, &now.output)))
    }

    fn in_review(&self, moment: Moment, then: &Review, now: &Review) -> Option<Difference> {
        if then.tree != now.tree {
            return Some(self.in_tree(moment, then, now));
        }
        let mut checks = then.checks.iter().zip(&now.checks);
        let found = checks.find_map(|(then, now)| self.in_check(moment, then, now));
        if found.is_some() || then.accept == now.accept {
            return found;
        }
        let findings = diff(&then.findings.join("\n"), &now.findings.join("\n"));
        Some(self.difference(moment, "its verdict is another", findings))
    }

    fn in_lost_review(
        &self,
        step: &Step,
        then: Option<&Review>,
        now: &Review,
    ) -> Option<Difference> {
        let moment = Moment::Review(now, step.index - 1);
        let how = "the harness let the work through in the run, and sends it back now";
        let found = then.and_then(|then| self.in_review(moment, then, now));
        found.or_else(|| Some(self.difference(moment, how, diff("", &now.findings.join("\n")))))
    }

    /// Work that was never submitted has no tree to compare, only its commands' digests.
    fn note_unreviewed_files(&mut self) {
        let pairs = &self.pairs[self.reviewed..];
        let steps = pairs.iter().flat_map(|&(then, now)| [then, now]);
        let paths: BTreeSet<&String> = steps.flat_map(|step| step.changed_files.keys()).collect();
        let blamed = paths
            .into_iter()
            .filter_map(|path| Some((differs_since(pairs, path)?, path)));
        let Some((step, path)) = blamed.min_by_key(|(step, _)| step.index) else {
            return;
        };
        let how = format!("it left other content in {path}");
        let note = self.difference(Moment::Step(step), &how, String::new());
        let notes = &mut self.comparison.other_output;
        if let Err(place) = notes.binary_search_by_key(&note.step, |other| other.step) {
            notes.insert(place, note);
        }
    }

    /// Blames the step since which one of the files that differ has differed.
    fn in_tree(&self, review: Moment, then: &Review, now: &Review) -> Difference {
        let paths = differing_paths(&then.diff, &now.diff);
        let first = paths.iter().filter_map(|it| differs_since(&self.pairs, it));
        let first = first.min_by_key(|step| step.index);
        let how = match &Vec::from_iter(paths)[..] {
            [] => "it left other files".to_owned(),
            paths => format!("it left other content in {}", paths.join(", ")),
        };
        let diff = diff(&without_ids(&then.diff), &without_ids(&now.diff));
        self.difference(first.map_or(review, Moment::Step), &how, diff)
    }
}

fn differs_since<'a>(pairs: &[(&'a Step, &'a Step)], path: &str) -> Option<&'a Step> {
    let mut first = None;
    for &(then, now) in pairs {
        match leaves_alike(then, now, path) {
            Some(true) => first = None,
            Some(false) => first = first.or(Some(then)),
            None => {}
        }
    }
    first
}

/// Whether the file is the same after both steps, where they show that.
fn leaves_alike(then: &Step, now: &Step, path: &str) -> Option<bool> {
    let digests = [then, now].map(|step| step.changed_files.get(path));
    if digests != [None, None] {
        return Some(digests[0] == digests[1]);
    }
    let edits = then.output.starts_with("--- ") && then.subject.trim_start_matches("./") == path;
    (edits && then.output != now.output).then_some(false)
}

/// The files whose parts of two of git's diffs are not the same.
fn differing_paths(then: &str, now: &str) -> BTreeSet<String> {
    let parts = |diff: &str| -> BTreeSet<String> {
        let diff = format!("\n{}", diff.trim_end());
        let parts = diff.split("\ndiff --git ").skip(1);
        parts.map(str::to_owned).collect()
    };
    let path = |part: &String| Some(part.lines().next()?.rsplit_once(" b/")?.1.to_owned());
    parts(then)
        .symmetric_difference(&parts(now))
        .filter_map(path)
        .collect()
}

/// A diff of two diffs reads better without git's names for the blobs.
fn without_ids(diff: &str) -> String {
    let lines = diff.lines().filter(|line| !line.starts_with("index "));
    lines.collect::<Vec<_>>().join("\n")
}

fn steady_diff(then: &str, now: &str) -> String {
    let [then, now] = [then, now].map(|text| noise::steady(text).join("\n"));
    diff(&then, &now)
}

fn diff(then: &str, now: &str) -> String {
    let ended = |text: &str| String::from_iter(text.lines().map(|line| format!("{line}\n")));
    let (then, now) = (ended(then), ended(now));
    let diff = TextDiff::configure()
        .timeout(DIFF_TIME_MAX)
        .diff_lines(&then, &now);
    let text = diff
        .unified_diff()
        .context_radius(2)
        .header("the run", "the replay")
        .to_string();
    text::abridge(&text, DIFF_BYTES_MAX)
}
