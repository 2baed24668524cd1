//! Which steps wait for the owner.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumString};

use crate::judge::judge;
use crate::reading::only_reads;
use crate::risk::Risk;

const SURFACING_SCORE_MIN: u8 = 2;
const STEPS_PER_SURFACING: u64 = 10;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = UnknownMode, parse_err_fn = unknown_mode)]
pub enum Mode {
    /// Never asks.
    #[default]
    Auto,
    /// Passes reads and reversible writes, and asks about all else.
    ReviewRisky,
    ApproveEveryStep,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no mode {0:?}: use auto, review-risky or approve-every-step")]
pub struct UnknownMode(String);

fn unknown_mode(name: &str) -> UnknownMode {
    UnknownMode(name.to_owned())
}

/// The steps before the one to be decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub steps: u32,
    pub surfaced_by_judge: u32,
}

impl Tally {
    /// Counts the present step too, so the judge's share never passes a tenth.
    fn judge_may_surface(self) -> bool {
        let surfaced = u64::from(self.surfaced_by_judge) + 1;
        surfaced * STEPS_PER_SURFACING <= u64::from(self.steps) + 1
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    Ask { why: String, by_judge: bool },
}

/// Whether a step needs the owner's approval. The deny-list applies whatever this says.
pub fn decide(mode: Mode, tool: &str, risk: Risk, arguments: &Value, tally: Tally) -> Decision {
    let ask = |why: String, by_judge| Decision::Ask { why, by_judge };
    match mode {
        Mode::Auto => Decision::Allow,
        Mode::ApproveEveryStep => ask("every step needs approval in this mode".into(), false),
        Mode::ReviewRisky => {
            if let Some(why) = objection(tool, risk, arguments) {
                return ask(why, false);
            }
            match judge(risk, arguments) {
                Some(it) if it.score >= SURFACING_SCORE_MIN && tally.judge_may_surface() => {
                    ask(format!("{} (risk {} of 3)", it.reason, it.score), true)
                }
                _ => Decision::Allow,
            }
        }
    }
}

fn objection(tool: &str, risk: Risk, arguments: &Value) -> Option<String> {
    match risk {
        Risk::Runs if arguments["command"].as_str().is_some_and(only_reads) => None,
        Risk::Runs => Some("the command may do more than read".to_owned()),
        Risk::Reads | Risk::Requests(_) | Risk::Writes | Risk::Edits | Risk::Ends => None,
        Risk::Other => Some(format!("`{tool}` is not a read or a reversible write")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// None if the step passes, else whether it is the judge that asks.
    fn asks(mode: Mode, risk: Risk, arguments: &Value, tally: Tally) -> Option<bool> {
        match decide(mode, "a", risk, arguments, tally) {
            Decision::Allow => None,
            Decision::Ask { by_judge, .. } => Some(by_judge),
        }
    }

    #[test]
    fn each_mode_asks_about_its_own_steps() {
        let tally = Tally {
            steps: 99,
            surfaced_by_judge: 0,
        };
        let test_file = json!({"path": "tests/a", "content": "a"});
        for (risk, arguments, when_reviewing) in [
            (Risk::Reads, json!({"path": "a"}), None),
            (Risk::Writes, test_file, None),
            (Risk::Ends, json!({}), None),
            (Risk::Runs, json!({"command": "git diff"}), None),
            (Risk::Runs, json!({"command": "npm install"}), Some(false)),
            (Risk::Runs, json!("not an object"), Some(false)),
            (Risk::Other, json!({}), Some(false)),
            (Risk::Edits, json!({"path": "Cargo.toml"}), Some(true)),
        ] {
            let asks = |mode| asks(mode, risk, &arguments, tally);
            assert_eq!(asks(Mode::Auto), None);
            let reviewing = asks(Mode::ReviewRisky);
            assert_eq!(reviewing, when_reviewing, "{risk:?} {arguments}");
            assert_eq!(asks(Mode::ApproveEveryStep), Some(false));
        }
    }

    #[test]
    fn the_judge_surfaces_a_tenth_of_steps_at_most() {
        let arguments = json!({"path": "Cargo.toml"});
        let mut tally = Tally::default();
        while tally.steps < 100 {
            let asked = asks(Mode::ReviewRisky, Risk::Edits, &arguments, tally);
            tally.steps += 1;
            tally.surfaced_by_judge += u32::from(asked.is_some());
            assert_eq!(tally.surfaced_by_judge, tally.steps / 10);
        }
    }

    #[test]
    fn a_mode_has_one_spelling() {
        for name in ["auto", "review-risky", "approve-every-step"] {
            let mode: Mode = name.parse().unwrap();
            assert_eq!(mode.to_string(), name);
            assert_eq!(json!(mode), name);
        }
        assert!("yolo".parse::<Mode>().is_err());
    }
}
