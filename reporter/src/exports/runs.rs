//! A run's evidence folder, and `runs.jsonl`. Both can be written again from the board.

use anyhow::Result;
use client::Board;
use evidence::{History, RunSummary};
use project::{Project, write_export};
use proto::{Phase, RunId};
use serde::Serialize;
use serde_json::Value;

const REPORT: &str = "REPORT.md";

pub(crate) async fn export_ended(board: &Board, project: &Project) -> Result<()> {
    for run in board.unreported_runs().await? {
        if run.phase().is_final() {
            tracing::info!(run = run.id(), "writing the evidence");
            write_folder(board, project, run.id()).await?;
            write_index(board, project).await?;
            let id = run.id().to_owned();
            board.mark_reported(RunId { id }).await?;
        }
    }
    Ok(())
}

/// Puts back what `git clean` took.
pub(crate) async fn restore_missing(board: &Board, project: &Project) -> Result<()> {
    if project.exports().join("runs.jsonl").exists() {
        return Ok(());
    }
    let runs = board.all_runs().await?;
    for run in runs.iter().filter(|run| run.reported) {
        write_folder(board, project, run.id()).await?;
    }
    if runs.iter().any(|run| run.reported) {
        write_index(board, project).await?;
    }
    Ok(())
}

async fn write_folder(board: &Board, project: &Project, run_id: &str) -> Result<()> {
    let history = History::load(board, run_id).await?;
    let folder = project.evidence_dir(run_id);
    let write = |name: &str, content: &[u8]| write_export(&folder.join(name), content);
    let steps = history.steps();
    for file in steps.iter().flat_map(|step| &step.files) {
        write(&file.name, &board.blob(&file.blob).await?)?;
    }
    for artifact in Phase::WORKING
        .into_iter()
        .flat_map(|phase| history.artifacts(phase))
    {
        write(
            &format!("artifacts/{}", artifact.name),
            &board.blob(&artifact.blob).await?,
        )?;
    }
    if !history.run.pr_url.is_empty() {
        write(
            "artifacts/pr-url.txt",
            format!("{}\n", history.run.pr_url).as_bytes(),
        )?;
    }
    write("steps.jsonl", &json_lines(&steps)?)?;
    write(
        "phases.json",
        &serde_json::to_vec_pretty(&history.phases(&steps))?,
    )?;
    let mut recording = serde_json::to_value(history.recording(board).await?)?;
    // Transcripts were masked as they were stored, but the settings were not.
    let masker = project.masker();
    change_texts(&mut recording, &|text| masker.mask(text));
    write(replay::FILE, &serde_json::to_vec_pretty(&recording)?)?;
    write(REPORT, evidence::report(&history).as_bytes())
}

fn change_texts(json: &mut Value, change: &impl Fn(&str) -> String) {
    match json {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, change)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| change_texts(field, change)),
        _ => {}
    }
}

async fn write_index(board: &Board, project: &Project) -> Result<()> {
    let mut runs = board.all_runs().await?;
    runs.retain(|run| run.phase().is_final());
    runs.sort_by_key(|run| run.ended_at);
    let summaries = runs
        .iter()
        .map(|run| RunSummary::new(run, project.evidence_dir(run.id())));
    write_export(
        &project.exports().join("runs.jsonl"),
        &json_lines(summaries)?,
    )
}

fn json_lines(items: impl IntoIterator<Item: Serialize>) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for item in items {
        serde_json::to_writer(&mut lines, &item)?;
        lines.push(b'\n');
    }
    Ok(lines)
}
