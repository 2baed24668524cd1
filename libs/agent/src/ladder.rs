//! The ladder of models: start on the cheapest, and climb when it is not coping.

use model::Usage;
use proto::{Entry, entry::Kind};

#[derive(Clone, Debug, Default)]
pub struct Rung {
    /// From 0, the cheapest.
    pub position: u32,
    pub name: String,
    pub context_tokens: u32,
    pub max_output_tokens: u32,
    pub can_see: bool,
    /// The harness leads, where it can.
    pub is_guided: bool,
    pub price: Option<Price>,
    /// `None` on the top rung.
    pub climb: Option<Climb>,
}

/// Any one of these moves the card up a rung, for good.
#[derive(Clone, Copy, Debug)]
pub struct Climb {
    pub failures: u32,
    pub steps: Option<u32>,
    pub step_usd: Option<f64>,
}

/// USD per million tokens.
#[derive(Clone, Copy, Debug)]
pub struct Price {
    pub input: f64,
    pub cached: f64,
    pub output: f64,
}

impl Rung {
    pub(crate) fn cost(&self, usage: &Usage) -> Option<f64> {
        let price = self.price?;
        let cached = usage.cached_tokens.unwrap_or(0).min(usage.prompt_tokens);
        let read =
            (usage.prompt_tokens - cached) as f64 * price.input + cached as f64 * price.cached;
        Some((read + usage.completion_tokens as f64 * price.output) / 1e6)
    }
}

/// `setbacks` are earlier attempts that failed or bounced. Each counts like a failed step.
pub(crate) fn should_climb(rung: &Rung, entries: &[Entry], setbacks: u32) -> bool {
    let Some(climb) = rung.climb else {
        return false;
    };
    let (mut failures, mut steps, mut dearest) = (setbacks, 0, 0.0_f64);
    let here = |entry: &&Entry| {
        entry
            .reply()
            .is_some_and(|reply| reply.rung == rung.position)
    };
    for entry in entries.iter().skip_while(|entry| !here(entry)) {
        match &entry.kind {
            Some(Kind::Reply(reply)) if !reply.by_harness => {
                steps += 1;
                dearest = dearest.max(reply.cost_usd.unwrap_or(0.0));
            }
            Some(Kind::Step(step)) if step.failed => failures += 1,
            _ => {}
        }
    }
    failures >= climb.failures.max(1)
        || climb.steps.is_some_and(|limit| steps >= limit)
        || climb.step_usd.is_some_and(|limit| dearest > limit)
}

#[cfg(test)]
mod tests {
    use proto::{Reply, Step};

    use super::*;

    /// Each round is its rung, its cost and whether its step failed.
    fn climbs(position: u32, rounds: &[(u32, f64, bool)], setbacks: u32) -> bool {
        let entries = rounds.iter().flat_map(|&(rung, cost, failed)| {
            let reply = Reply {
                rung,
                cost_usd: Some(cost),
                ..Reply::default()
            };
            [
                Kind::Reply(reply),
                Kind::Step(Step {
                    failed,
                    ..Step::default()
                }),
            ]
        });
        let entries: Vec<Entry> = entries.map(Entry::from).collect();
        let climb = Some(Climb {
            failures: 2,
            steps: Some(4),
            step_usd: Some(0.1),
        });
        let rung = Rung {
            position,
            climb,
            ..Rung::default()
        };
        should_climb(&rung, &entries, setbacks)
    }

    const FINE: (u32, f64, bool) = (0, 0.1, false);
    const FAILED: (u32, f64, bool) = (0, 0.0, true);

    #[test]
    fn failures_steps_or_a_dear_step_each_climb() {
        assert!(!climbs(0, &[FINE, FAILED, FINE], 0));
        assert!(climbs(0, &[FAILED, FINE, FAILED], 0));
        assert!(climbs(0, &[FAILED], 1));
        assert!(climbs(0, &[FINE; 4], 0));
        assert!(climbs(0, &[(0, 0.11, false)], 0));
    }

    #[test]
    fn a_rung_does_not_answer_for_the_one_below() {
        assert!(!climbs(1, &[FAILED, FAILED, (1, 0.0, true)], 0));
    }
}
