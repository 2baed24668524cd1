//! One request's view of the board. All that it changes commits together, events included.

use std::time::Duration;

use project::Config;
use proto::{Card, Event, Role, Run, Spend};
use rusqlite::ErrorCode;

use crate::{
    database,
    rules::{Refusal, reuse::Prompts, turns::Turns},
    silence::Silence,
    tables::Tables,
};

const SUMMARY_CHARS_MAX: usize = 400;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the board's database failed: {}", with_remedy(.0))]
    Database(#[from] rusqlite::Error),
    #[error("the board's database holds a damaged record: {0}")]
    Damaged(#[from] prost::DecodeError),
    #[error("the board could not save the change: {0}")]
    NotSaved(String),
}

pub(crate) fn with_remedy(error: &rusqlite::Error) -> String {
    let remedy = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "; free some disk space and try again, as nothing that was saved is lost"
        }
        _ if database::is_damage(error) => "; `pushloop restore` brings back the newest backup",
        _ => "",
    };
    format!("{error}{remedy}")
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// The part of the config that the board's rules need.
pub(crate) struct Settings {
    pub(crate) stale_after: Duration,
    pub(crate) machine_silence: Duration,
    pub(crate) review_wait: Duration,
    pub(crate) per_card: Spend,
    pub(crate) per_day: Spend,
    pub(crate) branch: String,
}

impl From<&Config> for Settings {
    fn from(config: &Config) -> Self {
        Self {
            stale_after: config.board.stale_after,
            machine_silence: config.board.machine_silence,
            review_wait: config.board.review_wait,
            per_card: config.budget.per_card(),
            per_day: config.budget.per_day(),
            branch: config.project.branch.clone(),
        }
    }
}

pub(crate) struct Txn<'a> {
    pub(crate) tables: Tables<'a>,
    pub(crate) now: i64,
    pub(crate) caller: Role,
    pub(crate) settings: &'a mut Settings,
    pub(crate) silence: &'a mut Silence,
    pub(crate) turns: &'a mut Turns,
    pub(crate) prompts: &'a mut Prompts,
    /// The day and the ceiling under which a builder's call was last refused.
    pub(crate) spent_day: &'a mut Option<(i64, Spend)>,
    /// Published after the commit.
    pub(crate) events: Vec<Event>,
}

impl Txn<'_> {
    pub(crate) fn only(&self, roles: &[Role], action: &'static str) -> Result<()> {
        if !roles.contains(&self.caller) {
            return Err(Refusal::NotYours {
                role: self.caller,
                action,
            }
            .into());
        }
        Ok(())
    }

    pub(crate) fn card_event(&mut self, card: &Card, what: &str, detail: &str) -> Result<u64> {
        let about = Event {
            card_id: card.id,
            run_id: card.run_id.clone(),
            ..Event::default()
        };
        self.emit("card", card.id.to_string(), what, detail, about)
    }

    pub(crate) fn run_event(&mut self, run: &Run, what: &str, detail: &str) -> Result<u64> {
        let about = Event {
            run_id: run.id().to_owned(),
            ..Event::default()
        };
        self.emit("run", run.id().to_owned(), what, detail, about)
    }

    pub(crate) fn charter_event(&mut self, what: &str, detail: &str) -> Result<u64> {
        self.emit("charter", "main".to_owned(), what, detail, Event::default())
    }

    pub(crate) fn emit(
        &mut self,
        entity: &str,
        id: String,
        what: &str,
        detail: &str,
        about: Event,
    ) -> Result<u64> {
        let headline = format!("{entity} {id} {what}");
        let summary = if detail.is_empty() {
            headline
        } else {
            format!("{headline}: {detail}")
        };
        let event = Event {
            seq: self.tables.last_seq()? + 1,
            at: self.now,
            entity: entity.to_owned(),
            id,
            what: what.to_owned(),
            summary: text::one_line(&summary, SUMMARY_CHARS_MAX),
            actor: self.caller.to_string(),
            ..about
        };
        self.tables.insert_event(&event)?;
        let seq = event.seq;
        self.events.push(event);
        Ok(seq)
    }

    /// Runs a write once for its key. A repeat gets the first answer.
    pub(crate) fn once<T: prost::Message + Default>(
        &mut self,
        key: &str,
        write: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let key = format!("{key}.{}", self.caller);
        if let Some(answer) = self.tables.answer(&key)? {
            return Ok(answer);
        }
        let changes_before = self.tables.changes();
        let answer = write(self)?;
        // A claim that found nothing is safe to repeat, and not worth a disk write.
        if self.tables.changes() != changes_before {
            self.tables.insert_answer(&key, self.now, &answer)?;
        }
        Ok(answer)
    }
}
