//! A claim, and what its holder may do with it.

use std::{
    cell::Cell,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::Duration,
};

use agent::{Agent, Ending, Guide, Options, Tools};
use anyhow::Result;
use charter::Charter;
use client::{Answer, Board, Wakeups};
use model::Labels;
use policy::Mode;
use project::{Config, Project};
use proto::{
    Artifact, AskRequest, Attempt, Card, Cause, Claim, Comment, Finish, FinishJobRequest, GiveUp,
    HouseRules, Opening, ReleaseRequest, Role, Run, Trouble, finish_job_request,
};
use secrets::Masker;
use service::Service;

use crate::models::Ladder;
use crate::playback;

const QUESTION_BYTES_MAX: usize = 16 * 1024;

/// A tick's facts go stale, so it ends, leaves its ledger line, and is tried afresh.
const TICK_OUTAGE_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Lease {
    pub project: Project,
    /// The config in force when the claim was taken.
    pub config: Arc<Config>,
    pub board: Board,
    pub token: u64,
    pub attempt: Attempt,
    pub card: Card,
    pub run: Option<Run>,
    pub masker: Masker,
    pub(crate) comments: Vec<Comment>,
    pub(crate) heartbeat: Duration,
    house_rules: Option<HouseRules>,
    role: Role,
    found_no_model: Cell<bool>,
}

impl Lease {
    pub fn new(service: &Service, board: &Board, claim: Claim) -> Lease {
        let mut config = service.project.config();
        if let Some(rules) = &claim.house_rules {
            config = Arc::new(config.under(rules));
        }
        Lease {
            project: service.project.clone(),
            config,
            house_rules: claim.house_rules,
            board: board.clone(),
            token: claim.token,
            attempt: claim.attempt.unwrap_or_default(),
            card: claim.card.unwrap_or_default(),
            run: claim.run,
            masker: service.project.masker(),
            comments: claim.comments,
            heartbeat: Duration::from_millis(claim.heartbeat_millis),
            role: service.role,
            found_no_model: Cell::new(false),
        }
    }

    pub(crate) fn found_no_model(&self) -> bool {
        self.found_no_model.get()
    }

    /// The charter in force. A run has none, nor has a calibration's case.
    pub fn charter(&self) -> Result<Option<Charter>> {
        if let Some(rules) = &self.house_rules {
            return Ok(rules.charter.clone().map(|prose| Charter {
                prose,
                ..Charter::default()
            }));
        }
        match self.run {
            Some(_) => Ok(None),
            None if self.card.calibration.is_some() => Ok(None),
            None => Ok(Charter::load(&self.project)?.map(|loaded| loaded.charter)),
        }
    }

    /// What is asked for, without a run's standing instructions.
    pub fn goal(&self) -> String {
        let spec = self.card.spec();
        match &self.run {
            Some(run) => run.spec().goal.clone(),
            None => format!(
                "{}
{}",
                spec.title, spec.body
            ),
        }
    }

    /// The comments on the card.
    pub fn remarks(&self) -> Vec<String> {
        self.comments.iter().map(|it| it.text.clone()).collect()
    }

    pub fn is_on_another_machine(&self) -> bool {
        self.house_rules.is_some()
    }

    /// The name of the workspace in which the model's calls run. A critic's is not its checks'.
    pub fn model_workspace(&self) -> String {
        match self.role {
            Role::Critic => format!("{}-scratch", self.attempt.slot),
            _ => self.attempt.slot.clone(),
        }
    }

    pub fn mode(&self) -> Mode {
        let of_run = self
            .run
            .as_ref()
            .and_then(|run| run.spec().mode.parse().ok());
        of_run.unwrap_or(self.config.run.mode)
    }

    pub async fn release(&self, cause: Cause, reason: &str) -> Result<()> {
        self.hand_back(cause, Trouble::Unspecified, reason, String::new())
            .await
    }

    /// For a failure whose class the attempt's steps do not show.
    pub async fn fail(&self, trouble: Trouble, reason: &str) -> Result<()> {
        self.hand_back(Cause::Failed, trouble, reason, String::new())
            .await
    }

    pub async fn give_up(&self, why: GiveUp) -> Result<()> {
        let reason = format!("the {} gave up: {}", self.role, why.reason);
        self.hand_back(
            Cause::Blocked,
            Trouble::GaveUp,
            &reason,
            why.missing_credential,
        )
        .await
    }

    async fn hand_back(
        &self,
        cause: Cause,
        trouble: Trouble,
        reason: &str,
        missing_credential: String,
    ) -> Result<()> {
        self.found_no_model.set(cause == Cause::NoModel);
        let reason = proto::abridge(&self.masker.mask(reason), 4_000);
        tracing::info!(
            "handing back ({cause:?}): {}",
            proto::one_line(&reason, 500)
        );
        let request = ReleaseRequest {
            token: self.token,
            cause: cause.into(),
            trouble: trouble.into(),
            reason,
            missing_credential,
        };
        self.board.rpc().release(request).await.answer()?;
        Ok(())
    }

    pub async fn finish_job(&self, result: finish_job_request::Result) -> Result<()> {
        let request = FinishJobRequest {
            token: self.token,
            result: Some(result),
        };
        self.board.rpc().finish_job(request).await.answer()?;
        Ok(())
    }

    /// Stores text as evidence, with secrets masked.
    pub async fn keep(&self, name: &str, text: &str) -> Result<Artifact> {
        let text = proto::abridge(&self.masker.mask(text), 16 * 1024 * 1024);
        Ok(Artifact {
            name: name.to_owned(),
            blob: self.board.put_blob(text.as_bytes()).await?,
        })
    }

    /// Puts a step to the owner and waits. No answer in time is a no.
    pub async fn owner_approves(&self, tool: &str, arguments: &str, why: &str) -> Result<bool> {
        let mut wakeups = Wakeups::subscribe(&self.board).await?;
        let request = AskRequest {
            token: self.token,
            tool: tool.to_owned(),
            arguments: proto::abridge(&self.masker.mask(arguments), QUESTION_BYTES_MAX),
            why: self.masker.mask(why),
        };
        let id = self.board.rpc().ask(request).await.answer()?.id;
        let answer = async {
            loop {
                wakeups.wait().await;
                let ours = self
                    .board
                    .questions()
                    .await?
                    .into_iter()
                    .find(|asked| asked.id == id);
                if let Some(approved) = ours.and_then(|question| question.approved) {
                    return Ok(approved);
                }
            }
        };
        tokio::time::timeout(self.config.run.approval_timeout, answer)
            .await
            .unwrap_or(Ok(false))
    }

    /// Runs this role's model on the card. If it does not finish, the claim is ended here.
    pub async fn run_agent(
        &self,
        tools: impl Tools,
        open: impl AsyncFnOnce(usize) -> Result<Opening>,
        guide: impl Guide,
    ) -> Result<Option<Finish>> {
        if let Some(script) = playback::script(self)? {
            return playback::play(self, script, tools).await;
        }
        let card = &self.card;
        let building = self.role == Role::Builder;
        let options = Options {
            labels: Labels {
                role: self.role.to_string(),
                card: card.id.to_string(),
                phase: self.attempt.phase.clone(),
            },
            rung: if building { card.rung } else { 0 },
            setbacks: card.failures + if building { card.bounces } else { 0 },
            seed: seed(&self.attempt),
            outage_limit: match self.role {
                Role::Driver => Some(TICK_OUTAGE_LIMIT),
                _ => self.run.as_ref().map(|_| self.config.run.outage_limit),
            },
        };
        let models = Ladder::new(self, self.config.ladder(self.role));
        let (cause, trouble, reason) = match Agent::new(models, tools, self, options)
            .run(open, guide)
            .await?
        {
            Ending::Finished(finish) => return Ok(Some(finish)),
            // The board ended the claim when it refused the call.
            Ending::OverBudget(_) => return Ok(None),
            Ending::Stuck(reason) => (Cause::Failed, Trouble::Unspecified, reason),
            Ending::Exhausted(reason) => (Cause::Failed, Trouble::FailingCheck, reason),
            // Other cards may fare better, so this one steps aside.
            Ending::ServerFailed(reason) if self.run.is_none() => {
                (Cause::Stalled, Trouble::Outage, reason)
            }
            Ending::NoModel(reason) | Ending::ServerFailed(reason) => {
                (Cause::NoModel, Trouble::Outage, reason)
            }
            Ending::NoRoom(reason) => (Cause::NoModel, Trouble::Context, reason),
            Ending::TooLarge(reason) => (Cause::Blocked, Trouble::Context, reason),
        };
        self.hand_back(cause, trouble, &reason, String::new())
            .await?;
        Ok(None)
    }
}

/// The same when an attempt is resumed. It leaves room to count up from, within an `i32`.
fn seed(attempt: &Attempt) -> u32 {
    let mut hasher = DefaultHasher::new();
    (attempt.id, attempt.started_at).hash(&mut hasher);
    (hasher.finish() >> 34) as u32
}
