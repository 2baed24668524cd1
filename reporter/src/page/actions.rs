//! What the page's buttons do. A refusal is one line of text, which the page shows.

use std::{
    env,
    fs::{self, File},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, anyhow};
use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use client::Board;
use policy::Mode;
use proto::{AnswerRequest, Role};
use serde::Deserialize;
use tokio::{process::Command, sync::Mutex, time::sleep};

use super::state::Page;
use crate::chores::PATIENCE;

/// The last start's output is in one file, so there is one start at a time.
static STARTING: Mutex<()> = Mutex::const_new(());

pub(super) struct Refusal(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Refusal {
        Refusal(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::CONFLICT, format!("{:#}", self.0)).into_response()
    }
}

#[derive(Deserialize)]
pub(super) struct Start {
    goal: String,
    mode: Mode,
}

/// Runs `pushloop run`, which checks everything and keeps the services up until the run ends.
pub(super) async fn start(
    State(page): State<Page>,
    Json(start): Json<Start>,
) -> Result<(), Refusal> {
    let _starting = STARTING.lock().await;
    let open_runs = page.board.unreported_runs().await?;
    // A file, not a pipe, so that the run outlives a restart of the reporter. An earlier run
    // may still be writing to the old one.
    let log = page.project.state().logs().join("page-run.log");
    let _ = fs::remove_file(&log);
    let mut command = Command::new(env::current_exe()?.with_file_name("pushloop"));
    command.arg("-C").arg(page.project.root());
    command.args([
        "run",
        "--json",
        "--mode",
        &start.mode.to_string(),
        "--",
        &start.goal,
    ]);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log)?);
    let mut child = command.spawn().context("cannot start `pushloop run`")?;
    loop {
        if let Some(status) = child.try_wait()? {
            if matches!(status.code(), Some(0 | 3 | 4)) {
                return Ok(());
            }
            let said = fs::read_to_string(&log)?;
            let why = said.lines().find_map(|line| line.strip_prefix("error: "));
            return Err(anyhow!(
                "The run did not start: {}",
                why.unwrap_or("see page-run.log among the logs")
            )
            .into());
        }
        let runs = page.board.unreported_runs().await?;
        if runs
            .iter()
            .any(|run| open_runs.iter().all(|open| open.id() != run.id()))
        {
            tokio::spawn(async move { child.wait().await });
            return Ok(());
        }
        sleep(Duration::from_millis(100)).await;
    }
}

pub(super) async fn stop(State(page): State<Page>) -> Result<(), Refusal> {
    Ok(page.project.stop()?)
}

pub(super) async fn resume(State(page): State<Page>) -> Result<(), Refusal> {
    Ok(page.project.resume().map(drop)?)
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Choice {
    Approve,
    Deny,
}

pub(super) async fn answer(
    State(page): State<Page>,
    Path((id, choice)): Path<(u64, Choice)>,
) -> Result<(), Refusal> {
    // Only the owner may answer, and the token has shown that this is the owner.
    let bus = proto::connect(&page.project.state().login(Role::Owner)?).await?;
    let approve = choice == Choice::Approve;
    let rpc = Board::new(bus, Role::Owner, Some(PATIENCE));
    rpc.answer(AnswerRequest { id, approve }).await?;
    Ok(())
}
