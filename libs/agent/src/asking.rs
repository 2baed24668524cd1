//! One model call: fit the window, take a turn, book the budget, sit out an outage, store the reply.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use model::{Error, Request, Usage};
use proto::{Call, Entry, Spend, Step, entry::Kind};

use crate::{Agent, Ending, Journal, Models, Rung, Tools, attempt::no_call, ladder, prompt, trim};

const OUTAGE_PAUSE_MIN: Duration = Duration::from_millis(250);
const OUTAGE_PAUSE_MAX: Duration = Duration::from_secs(10);

/// The value, or the ending that came first.
type Unless<T> = Result<Result<T, Ending>>;

/// A spell in which the server does not answer.
#[derive(Default)]
struct Outage {
    since: Option<Instant>,
    pause: Duration,
}

impl<M: Models, T: Tools, J: Journal> Agent<'_, M, T, J> {
    /// The tokens that a prompt may take, by our own count.
    pub(crate) fn room(&self, rung: &Rung) -> u64 {
        let window = u64::from(rung.context_tokens.saturating_sub(rung.max_output_tokens));
        ((window as f64 / self.undercount()) as u64).min(self.room_cap)
    }

    /// By what factor the server's count was above ours last time; never below 1.
    fn undercount(&self) -> f64 {
        let last = self.entries.iter().rev().find_map(Entry::reply);
        let ratio =
            last.map(|reply| reply.prompt_tokens as f64 / reply.guessed_prompt_tokens as f64);
        ratio
            .filter(|ratio| ratio.is_finite())
            .map_or(1.0, |ratio| ratio.clamp(1.0, 2.0))
    }

    pub(crate) async fn reach_model(&mut self) -> Unless<Rung> {
        self.current_rung(&mut Outage::default()).await
    }

    async fn current_rung(&mut self, outage: &mut Outage) -> Unless<Rung> {
        let last = self.entries.iter().rev().find_map(Entry::reply);
        let mut position = last.map_or(self.options.rung, |reply| reply.rung);
        loop {
            match self.models.rung(position).await {
                Ok(rung) if self.should_leave(&rung) => position += 1,
                Ok(rung) => return Ok(Ok(rung)),
                Err(error) => {
                    if let Some(ending) = self.sit_out(outage, error).await? {
                        return Ok(Err(ending));
                    }
                }
            }
        }
    }

    fn should_leave(&self, rung: &Rung) -> bool {
        let setbacks = if rung.position == self.options.rung {
            self.options.setbacks
        } else {
            0
        };
        ladder::should_climb(rung, &self.entries, setbacks)
    }

    /// Waits after an outage. Any other error, or too long a wait, is an ending.
    async fn sit_out(&self, outage: &mut Outage, error: Error) -> Result<Option<Ending>> {
        if !matches!(error, Error::Outage(_) | Error::BrokeOff(_)) {
            return Ok(Some(Ending::NoModel(error.to_string())));
        }
        // Those in the queue must meet the outage too, and run into their own limits.
        self.models.yield_turn().await?;
        if outage.since.is_none() {
            self.journal
                .tell_owner(&format!("{error}; waiting for it"))
                .await?;
        }
        let waited = outage.since.get_or_insert_with(Instant::now).elapsed();
        if self
            .options
            .outage_limit
            .is_some_and(|limit| waited >= limit)
        {
            return Ok(Some(Ending::NoModel(format!(
                "after {} s, {error}",
                waited.as_secs()
            ))));
        }
        outage.pause = (outage.pause * 2).clamp(OUTAGE_PAUSE_MIN, OUTAGE_PAUSE_MAX);
        tokio::time::sleep(outage.pause).await;
        Ok(None)
    }

    /// The next request, trimmed if need be. `None` if even the task alone is too large.
    async fn fit(&mut self, rung: &Rung) -> Result<Option<Request>> {
        if rung.can_see {
            for blob in prompt::pictures(&self.entries) {
                if !self.pictures.contains_key(&blob) {
                    self.pictures
                        .insert(blob.clone(), self.journal.picture(&blob).await?);
                }
            }
        }
        let none = HashMap::new();
        let pictures = if rung.can_see { &self.pictures } else { &none };
        let render = |trim| prompt::messages(&self.entries, trim, pictures);
        let size = |trim| model::estimate_tokens(&render(trim), &self.specs);
        let Some(trim) = trim::plan(&self.entries, self.room(rung), size) else {
            return Ok(None);
        };
        let messages = render(trim);
        if trim != trim::current(&self.entries) {
            self.record(Kind::Trim(trim)).await?;
        }
        Ok(Some(Request {
            messages,
            tools: self.specs.clone(),
            labels: self.options.labels.clone(),
        }))
    }

    pub(crate) async fn ask(&mut self) -> Unless<(Rung, model::Reply)> {
        let mut outage = Outage::default();
        loop {
            let rung = match self.current_rung(&mut outage).await? {
                Ok(rung) => rung,
                Err(ending) => return Ok(Err(ending)),
            };
            let Some(request) = self.fit(&rung).await? else {
                return Ok(Err(self.too_large(&rung)));
            };
            let guess = model::estimate_tokens(&request.messages, &request.tools);
            self.models.take_turn(rung.position, &request).await?;
            let reservation = self.journal.reserve(self.worst_case(&rung, guess)).await?;
            if !reservation.refusal.is_empty() {
                return Ok(Err(Ending::OverBudget(reservation.refusal)));
            }
            self.budget_used = reservation.used;
            self.millis_left = reservation.millis_left;
            let started = Instant::now();
            let time_left = Duration::from_millis(reservation.millis_left);
            let answer = tokio::time::timeout(time_left, self.models.ask(rung.position, &request));
            match answer
                .await
                .unwrap_or_else(|_| Err(Error::Failed("its time ran out".into())))
            {
                Ok(reply) => {
                    self.record_reply(&rung, &reply, guess, started).await?;
                    return Ok(Ok((rung, reply)));
                }
                Err(error @ Error::Failed(_)) => {
                    let usage = Usage {
                        prompt_tokens: guess,
                        estimated: true,
                        ..Usage::default()
                    };
                    let nothing = model::Reply {
                        usage,
                        ..model::Reply::default()
                    };
                    self.record_reply(&rung, &nothing, guess, started).await?;
                    let output = format!("No reply came through: {error}. Call one tool, simply.");
                    self.record_step(no_call(Step::SERVER_ERROR, output))
                        .await?;
                    if let Some(ending) = self.ending() {
                        return Ok(Err(ending));
                    }
                }
                // The server did the work, so the call stays booked.
                Err(error @ Error::Truncated { .. }) => {
                    return Ok(Err(Ending::NoRoom(error.to_string())));
                }
                Err(Error::Overflow { .. }) => {
                    self.journal.refund().await?;
                    self.room_cap = guess * 3 / 4;
                }
                Err(error) => {
                    // A prompt that kills the server each time must run into a ceiling.
                    if !matches!(error, Error::BrokeOff(_)) {
                        self.journal.refund().await?;
                    }
                    if let Some(ending) = self.sit_out(&mut outage, error).await? {
                        return Ok(Err(ending));
                    }
                }
            }
        }
    }

    fn too_large(&self, rung: &Rung) -> Ending {
        let (name, tokens) = (&rung.name, rung.context_tokens);
        if self.room_cap < u64::MAX {
            return Ending::NoRoom(format!(
                "the server refuses even the shortest prompt for {name}, whose context size was \
                 taken to be {tokens} tokens; raise it on the server"
            ));
        }
        Ending::TooLarge(format!(
            "the card does not fit {name}'s context of {tokens} tokens; shorten the card, or \
             raise the context size"
        ))
    }

    fn worst_case(&self, rung: &Rung, guess: u64) -> Spend {
        let prompt = (guess as f64 * self.undercount()).ceil() as u64;
        let output = u64::from(rung.max_output_tokens);
        Spend {
            steps: 1,
            tokens: prompt + output,
            millis: 0,
            usd: rung.cost(prompt, output),
        }
    }

    async fn record_reply(
        &mut self,
        rung: &Rung,
        reply: &model::Reply,
        guess: u64,
        started: Instant,
    ) -> Result<()> {
        let calls = reply.calls.iter().map(|call| Call {
            id: call.id.clone(),
            tool: call.name.clone(),
            arguments: call.arguments.to_string(),
        });
        let usage = &reply.usage;
        let stored = proto::Reply {
            model: rung.name.clone(),
            text: reply.text.clone(),
            reasoning: reply.reasoning.clone(),
            calls: calls.collect(),
            prompt_tokens: usage.prompt_tokens,
            completion_tokens: usage.completion_tokens,
            cached_tokens: usage.cached_tokens,
            estimated: usage.estimated,
            cost_usd: rung.cost(usage.prompt_tokens, usage.completion_tokens),
            millis: started.elapsed().as_millis() as u64,
            rung: rung.position,
            guessed_prompt_tokens: guess,
        };
        self.record(Kind::Reply(stored)).await
    }
}
