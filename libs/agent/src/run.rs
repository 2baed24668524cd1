//! An attempt from its opening to its end, led by the model or by a guide.

use anyhow::Result;
use proto::{Opening, Step, entry::Kind};

use crate::{
    Agent, Ending, Guide, Journal, Models, Tools,
    attempt::{INTERRUPTED, answering},
    prompt,
};

/// Reading more than this before the first step costs a local model more than it saves.
const OPENING_ROOM_BYTES_MAX: usize = 240_000;

impl<M: Models, T: Tools, J: Journal> Agent<'_, M, T, J> {
    /// Runs to an ending. `open` writes a new attempt's first prompt, given how many bytes the
    /// window has for it and for all that follows. For a model that needs it, `guide` leads.
    pub async fn run(
        mut self,
        open: impl AsyncFnOnce(usize) -> Result<Opening>,
        guide: impl Guide,
    ) -> Result<Ending> {
        self.entries = self.journal.read().await?;
        if self.entries.is_empty() {
            let rung = match self.reach_model().await? {
                Ok(rung) => rung,
                Err(ending) => return Ok(ending),
            };
            let opening = if rung.is_guided
                && let Some(opening) = guide.open().await?
            {
                opening
            } else {
                open(self.free_bytes(&rung).min(OPENING_ROOM_BYTES_MAX)).await?
            };
            self.record(Kind::Opening(opening)).await?;
        }
        for call in prompt::unanswered(&self.entries) {
            let step = Step {
                output: INTERRUPTED.to_owned(),
                ..Step::default()
            };
            self.record_step(answering(&call, step)).await?;
        }
        if let Some(opening) = self.guided_opening().cloned() {
            return self.be_led(guide, &opening).await;
        }
        let ending = self.let_model_lead().await?;
        if let Ending::Stuck(_) = ending
            && let Some((tool, arguments)) = self.tools.last_resort().await?
        {
            self.make_call(tool, arguments).await?;
            return Ok(self.finish().unwrap_or(ending));
        }
        Ok(ending)
    }

    async fn let_model_lead(&mut self) -> Result<Ending> {
        loop {
            if let Some(ending) = self.ending() {
                return Ok(ending);
            }
            match self.ask(None).await? {
                Ok((rung, reply)) => self.act(&rung, reply).await?,
                Err(ending) => return Ok(ending),
            }
        }
    }
}
