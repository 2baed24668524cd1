//! `approve` and `deny`, and answering at the terminal.

use std::{
    io::{self, IsTerminal},
    thread,
};

use anyhow::{Result, bail};
use client::{Board, Events};
use project::Project;
use proto::{AnswerRequest, CardEvent, Event, EventKind, Question};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::{output, session};

pub(crate) async fn answer(
    project: &Project,
    id: Option<u64>,
    approve: bool,
    json: bool,
) -> Result<()> {
    let question = session::with_board(project, async |board| {
        let id = match (id, &open_questions(board).await?[..]) {
            (Some(id), _) => id,
            (None, [only]) => only.id,
            (None, []) => bail!("no step is waiting for an answer"),
            (None, _) => {
                bail!("several steps are waiting; name one of those that `pushloop status` lists")
            }
        };
        let request = AnswerRequest { id, approve };
        Ok(board.answer(request).await?)
    });
    let question = question.await?;
    let verb = if approve { "Approved" } else { "Denied" };
    let words = format!("{verb} {} {}", question.tool, question.arguments);
    output::result(json, to_json(&question), words)
}

pub(super) async fn open_questions(board: &Board) -> Result<Vec<Question>> {
    let mut questions = board.questions().await?;
    questions.retain(|question| question.approved.is_none());
    Ok(questions)
}

pub(super) fn to_json(question: &Question) -> Value {
    json!({
        "id": question.id,
        "card": question.card_id,
        "tool": question.tool,
        "arguments": question.arguments,
        "why": question.why,
        "approved": question.approved,
    })
}

pub(super) fn describe(question: &Question) -> String {
    format!(
        "Question {}, card {} ({}):\n  {} {}",
        question.id, question.card_id, question.why, question.tool, question.arguments
    )
}

/// Puts questions to whoever is at the terminal, if anyone is.
#[derive(Default)]
pub(super) struct Prompt {
    asking: Option<u64>,
    typed: Option<mpsc::UnboundedReceiver<String>>,
}

impl Prompt {
    /// The text to show if this event is a question.
    pub(super) async fn on_event(
        &mut self,
        board: &Board,
        event: &Event,
    ) -> Result<Option<String>> {
        if !event.is(EventKind::Card(CardEvent::Asked)) {
            return Ok(None);
        }
        let questions = open_questions(board).await?;
        let Some(question) = questions.iter().find(|question| question.id == event.seq) else {
            return Ok(None);
        };
        let (id, text) = (question.id, describe(question));
        if !io::stdin().is_terminal() {
            return Ok(Some(format!(
                "{text}\n  Answer with `pushloop approve {id}` or `pushloop deny {id}`."
            )));
        }
        // What was typed before the question was shown is no answer to it.
        let typed = self.typed.get_or_insert_with(read_lines);
        while typed.try_recv().is_ok() {}
        self.asking = Some(id);
        Ok(Some(format!("{text}\nAllow it? [y/N]")))
    }

    /// Sends whatever answers are typed until the next event comes.
    pub(super) async fn next_event(&mut self, board: &Board, events: &mut Events) -> Result<Event> {
        loop {
            let request = tokio::select! {
                event = events.next() => return event,
                typed = self.typed() => typed,
            };
            if let Err(refused) = board.answer(request).await {
                warn!("{refused}");
            }
        }
    }

    /// The next answer that is typed. It never comes where nobody is asked.
    async fn typed(&mut self) -> AnswerRequest {
        if let (Some(id), Some(typed)) = (self.asking, &mut self.typed)
            && let Some(line) = typed.recv().await
        {
            self.asking = None;
            return AnswerRequest {
                id,
                approve: matches!(line.trim().to_lowercase().as_str(), "y" | "yes"),
            };
        }
        std::future::pending().await
    }
}

/// A thread of its own, because a blocked read would keep the runtime from ending.
fn read_lines() -> mpsc::UnboundedReceiver<String> {
    let (lines, typed) = mpsc::unbounded_channel();
    thread::spawn(move || {
        io::stdin()
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| lines.send(line))
    });
    typed
}
