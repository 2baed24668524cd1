//! An attempt that the harness leads, for a model too small to lead one.
//!
//! A guide is plain code that asks short questions and makes calls. It must depend on nothing but
//! its opening and what comes back. After a restart it is then run again from the top, and given
//! what the transcript has for as long as that lasts, so no answer is asked for twice.

use anyhow::Result;
use model::{Message, Request, Sampling, Shape};
use proto::{Entry, Opening, Reply, Step};
use serde_json::Value;

use crate::{Agent, Ending, Journal, Models, Tools, attempt::INTERRUPTED};

/// All that a guided model is told of itself. It reads every word again after each change.
const ROLE: &str = "You are an expert programmer.";

pub trait Guide {
    /// `None` if the card is not of a sort that can be guided.
    async fn open(&self) -> Result<Option<Opening>>;

    /// A call that finishes the attempt does not return.
    async fn lead(&self, opening: &Opening, session: &mut impl Session) -> Result<Ending, Halt>;
}

/// For a role whose model always leads.
pub struct NoGuide;

impl Guide for NoGuide {
    async fn open(&self) -> Result<Option<Opening>> {
        Ok(None)
    }

    async fn lead(&self, _: &Opening, _: &mut impl Session) -> Result<Ending, Halt> {
        Ok(lost_track())
    }
}

pub trait Session {
    async fn ask(&mut self, question: Question) -> Result<String, Halt>;
    async fn call(&mut self, tool: impl Into<&'static str>, arguments: Value)
    -> Result<Step, Halt>;
    /// Whether the last call was made again, because a restart had interrupted it.
    fn was_repeated(&self) -> bool;
}

/// It stands alone: the model sees nothing of earlier ones.
pub struct Question {
    /// What is asked for, in a few words for the owner.
    pub subject: String,
    pub text: String,
    pub shape: Shape,
    pub temperature: f32,
    pub max_tokens: u32,
}

/// Why a guide cannot go on.
pub enum Halt {
    Ended(Ending),
    Broken(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Halt::Broken(error)
    }
}

fn lost_track() -> Ending {
    Ending::Stuck("the attempt could not be taken up where it was".to_owned())
}

pub(crate) struct Led<'a, 'b, M, T, J> {
    agent: &'b mut Agent<'a, M, T, J>,
    /// How many entries the guide has been through.
    seen: usize,
    questions: u32,
    was_repeated: bool,
}

impl<'a, M: Models, T: Tools, J: Journal> Agent<'a, M, T, J> {
    pub(crate) async fn be_led(&mut self, guide: impl Guide, opening: &Opening) -> Result<Ending> {
        let mut led = Led {
            agent: self,
            seen: 0,
            questions: 0,
            was_repeated: false,
        };
        match guide.lead(opening, &mut led).await {
            Ok(ending) | Err(Halt::Ended(ending)) => Ok(ending),
            Err(Halt::Broken(error)) => Err(error),
        }
    }
}

impl<M: Models, T: Tools, J: Journal> Led<'_, '_, M, T, J> {
    /// The next reply on record, with its step.
    fn recorded(&mut self) -> Option<(Reply, Option<Step>)> {
        let entries = &self.agent.entries;
        let at = (self.seen..entries.len()).find(|&at| entries[at].reply().is_some())?;
        self.seen = at + 1;
        let step = entries.get(at + 1).and_then(Entry::step);
        Some((entries[at].reply()?.clone(), step.cloned()))
    }

    fn request(&self, question: &Question) -> Request {
        let options = &self.agent.options;
        Request {
            messages: vec![
                Message::System(ROLE.to_owned()),
                Message::user(&question.text),
            ],
            tools: Vec::new(),
            labels: options.labels.clone(),
            shape: question.shape.clone(),
            sampling: Sampling {
                seed: Some(options.seed + self.questions),
                temperature: Some(question.temperature),
                max_tokens: Some(question.max_tokens),
            },
        }
    }
}

impl<M: Models, T: Tools, J: Journal> Session for Led<'_, '_, M, T, J> {
    async fn ask(&mut self, question: Question) -> Result<String, Halt> {
        self.questions += 1;
        loop {
            match self.recorded() {
                None => {
                    let request = self.request(&question);
                    self.agent.ask(Some(&request)).await?.map_err(Halt::Ended)?;
                }
                Some((reply, _)) if reply.by_harness => return Err(Halt::Ended(lost_track())),
                Some((reply, Some(_))) => return Ok(reply.text),
                Some((reply, None)) => {
                    let step = Step {
                        tool: Step::ANSWER.to_owned(),
                        subject: question.subject,
                        output: reply.text.clone(),
                        verified: true,
                        ..Step::default()
                    };
                    self.agent.record_step(step).await?;
                    return Ok(reply.text);
                }
            }
        }
    }

    fn was_repeated(&self) -> bool {
        self.was_repeated
    }

    async fn call(
        &mut self,
        tool: impl Into<&'static str>,
        arguments: Value,
    ) -> Result<Step, Halt> {
        let tool = tool.into();
        self.was_repeated = false;
        loop {
            match self.recorded() {
                None => self.agent.make_call(tool, arguments.clone()).await?,
                Some((reply, _)) if !reply.calls.iter().any(|call| call.tool == tool) => {
                    return Err(Halt::Ended(lost_track()));
                }
                Some((_, Some(step))) if step.output != INTERRUPTED => {
                    return match step.finish {
                        Some(finish) => Err(Halt::Ended(Ending::Finished(finish))),
                        None => Ok(step),
                    };
                }
                // Unlike a model's, a guide's calls do no harm when made again.
                Some(_) => self.was_repeated = true,
            }
        }
    }
}
