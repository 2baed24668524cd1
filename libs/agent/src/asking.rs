//! One model call: fit the window, take a turn, book the budget, sit out an outage, store the reply.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use model::{Error, Flaw, Request, Sampling, Usage};
use proto::{Call, Entry, Spend, entry::Kind};

use crate::{Agent, Ending, Journal, Models, Rung, Tools, ladder, prompt, trim};

const OUTAGE_PAUSE_MIN: Duration = Duration::from_millis(250);
const OUTAGE_PAUSE_MAX: Duration = Duration::from_secs(10);
/// A server that fails on one request this often will go on doing so.
const SERVER_FAILURES_MAX: u32 = 7;
/// Each one takes the whole of `model.timeout`. The first may be a model that is still loading.
const SILENCES_MAX: u32 = 2;

/// The value, or the ending that came first.
type Unless<T> = Result<Result<T, Ending>>;

/// A spell in which the server does not answer.
#[derive(Default)]
struct Outage {
    since: Option<Instant>,
    pause: Duration,
    failures: u32,
    silences: u32,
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

    pub(crate) fn position(&self) -> u32 {
        let last = self.entries.iter().rev().find_map(Entry::reply);
        last.map_or(self.options.rung, |reply| reply.rung)
    }

    async fn current_rung(&mut self, outage: &mut Outage) -> Unless<Rung> {
        let mut position = self.position();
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

    /// Waits after an outage or a server's failure. Any other error, or too long a wait, is an ending.
    async fn sit_out(&self, outage: &mut Outage, error: Error) -> Result<Option<Ending>> {
        match error {
            Error::Outage(_) | Error::BrokeOff(_) => {}
            Error::Failed(_) if outage.failures + 1 < SERVER_FAILURES_MAX => outage.failures += 1,
            Error::Silent(_) if outage.silences + 1 < SILENCES_MAX => outage.silences += 1,
            Error::Failed(_) | Error::Silent(_) => {
                return Ok(Some(Ending::ServerFailed(error.to_string())));
            }
            Error::Overflow { .. }
            | Error::Truncated { .. }
            | Error::Setup(_)
            | Error::Garbled(_) => return Ok(Some(Ending::NoModel(error.to_string()))),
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
            shape: self.shape(),
            sampling: Sampling {
                seed: Some(self.options.seed),
                ..Sampling::default()
            },
        }))
    }

    /// Sends a guide's `question`, or else the transcript.
    pub(crate) async fn ask(&mut self, question: Option<&Request>) -> Unless<(Rung, model::Reply)> {
        let mut outage = Outage::default();
        loop {
            let rung = match self.current_rung(&mut outage).await? {
                Ok(rung) => rung,
                Err(ending) => return Ok(Err(ending)),
            };
            let fits =
                |it: &&Request| model::estimate_tokens(&it.messages, &[]) <= self.room(&rung);
            let request = match question {
                Some(_) => question.filter(fits).cloned(),
                None => self.fit(&rung).await?,
            };
            let Some(request) = request else {
                return Ok(Err(self.too_large(&rung)));
            };
            let guess = model::estimate_tokens(&request.messages, &request.tools);
            self.models.take_turn(rung.position, &request).await?;
            let reservation = self
                .journal
                .reserve(self.worst_case(&rung, &request, guess))
                .await?;
            if !reservation.refusal.is_empty() {
                return Ok(Err(Ending::OverBudget(reservation.refusal)));
            }
            self.budget_used = reservation.used;
            self.millis_left = reservation.millis_left;
            let started = Instant::now();
            let time_left = Duration::from_millis(reservation.millis_left);
            let answer = tokio::time::timeout(time_left, self.models.ask(rung.position, &request));
            let flawed = |flaw| model::Reply {
                usage: Usage {
                    prompt_tokens: guess,
                    estimated: true,
                    ..Usage::default()
                },
                flaw: Some(flaw),
                ..model::Reply::default()
            };
            let answer = match answer.await {
                // The time is booked, so the next call is refused.
                Err(_) => Ok(flawed(Flaw::Empty)),
                Ok(Err(Error::Garbled(_))) => Ok(flawed(Flaw::BrokenArguments {
                    tool: String::new(),
                })),
                Ok(answer) => answer,
            };
            match answer {
                Ok(reply) => {
                    self.record_reply(&rung, &reply, guess, started).await?;
                    return Ok(Ok((rung, reply)));
                }
                // The server did the work, so the call stays booked.
                Err(error @ Error::Truncated { .. }) => {
                    return Ok(Err(Ending::NoRoom(error.to_string())));
                }
                Err(Error::Overflow { context_tokens }) => {
                    self.journal.refund().await?;
                    self.room_cap = context_tokens.map_or(guess, |it| guess.min(it.into())) * 3 / 4;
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

    fn worst_case(&self, rung: &Rung, request: &Request, guess: u64) -> Spend {
        let longest = request.sampling.max_tokens.unwrap_or(u32::MAX);
        let usage = Usage {
            prompt_tokens: (guess as f64 * self.undercount()).ceil() as u64,
            completion_tokens: longest.min(rung.max_output_tokens).into(),
            ..Usage::default()
        };
        Spend {
            steps: 1,
            tokens: usage.prompt_tokens + usage.completion_tokens,
            millis: 0,
            usd: rung.cost(&usage),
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
            cost_usd: rung.cost(usage),
            millis: started.elapsed().as_millis() as u64,
            rung: rung.position,
            guessed_prompt_tokens: guess,
            opaque: reply.opaque.clone(),
            by_harness: false,
        };
        self.record(Kind::Reply(stored)).await
    }
}
