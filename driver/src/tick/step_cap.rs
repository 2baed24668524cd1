//! Ends a tick whose model reads on and on.

use agent::{Occasion, Tools};
use anyhow::Result;
use model::{Call, ToolSpec};
use proto::{Finish, GiveUp, Step, finish::Kind};

const STEPS_MAX: u32 = 16;
const WARNING_STEPS: u32 = 5;

pub(super) const REASON: &str = "the model used all of a tick's steps";

pub(super) struct StepCap<T>(pub T);

impl<T: Tools> Tools for StepCap<T> {
    fn specs(&self) -> Vec<ToolSpec> {
        self.0.specs()
    }

    async fn call(&mut self, call: &Call, occasion: Occasion) -> Result<Step> {
        let mut step = self.0.call(call, occasion).await?;
        match STEPS_MAX.saturating_sub(occasion.steps + 1) {
            _ if step.finish.is_some() => {}
            0 => {
                let kind = Some(Kind::GaveUp(GiveUp {
                    reason: REASON.to_owned(),
                    ..GiveUp::default()
                }));
                step.finish = Some(Finish { kind });
            }
            left @ ..=WARNING_STEPS => {
                step.output += &format!("\n\n[harness] Calls left in this tick: {left}.");
            }
            _ => {}
        }
        Ok(step)
    }
}
