//! `pushloop calibrate`: have the critic review the known cases, and print its score.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use calibration::Gap;
use clap::{Args, builder::PossibleValuesParser};
use client::{Board, Events};
use project::{CALIBRATE_LOCK, Config, Project, STOP_REASON, Service};
use proto::{Calibration, CardEvent, CardId, EventKind, Role, Status};
use tokio::time::timeout;

use super::score_view;
use crate::{output, preflight, session};

const CANCEL_LIMIT: Duration = Duration::from_secs(5);

#[derive(Args)]
pub(crate) struct Arguments {
    /// Try this model instead of the configured critic; give several to compare them
    #[arg(long = "model", value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    models: Vec<String>,
    /// Only the cases for these kinds of fault
    #[arg(long = "fault", value_name = "KIND,…", value_delimiter = ',', value_parser = PossibleValuesParser::new(calibration::faults()))]
    faults: Vec<String>,
}

pub(crate) async fn calibrate(project: &Project, arguments: Arguments, json: bool) -> Result<()> {
    let Arguments { mut models, faults } = arguments;
    check(project, &project.check_config()?, &models).await?;
    let _waiting = project
        .state()
        .try_lock(CALIBRATE_LOCK)?
        .context("another `pushloop calibrate` is running; wait for it, or interrupt it")?;
    if models.is_empty() {
        models.push(String::new());
    }
    let results = session::with_roles(project, &[Service::Critic], async |board| {
        let mut results: Vec<Calibration> = Vec::new();
        for candidate in models {
            if results.iter().all(|result| result.abandoned.is_empty()) {
                let plan = Calibration {
                    candidate,
                    ..calibration::plan(&faults)
                };
                results.push(carry_out(project, board, plan).await?);
            }
        }
        Ok(results)
    });
    let results = results.await?;
    let data = score_view::to_json(&results);
    output::result(json, data, score_view::text(&results))?;
    results.iter().try_for_each(check_is_whole)
}

async fn check(project: &Project, config: &Config, candidates: &[String]) -> Result<()> {
    preflight::not_stopped(project)?;
    preflight::machine(config).await?;
    let models = match candidates {
        [] => config.ladder(Role::Critic),
        names => {
            let ladder = |name: &String| config.with_critic(name).ladder(Role::Critic);
            names.iter().flat_map(ladder).collect()
        }
    };
    for model in &models {
        preflight::model(project, model).await?;
    }
    Ok(())
}

async fn carry_out(project: &Project, board: &Board, plan: Calibration) -> Result<Calibration> {
    let interrupted = service::on_termination()?;
    let mut events = Events::follow(board, None).await?;
    let id = board.start_calibration(plan).await?.id;
    let why = tokio::select! {
        ended = follow(board, id, &mut events) => return ended,
        () = interrupted.cancelled() => "it was interrupted",
        () = project.until_stopped() => STOP_REASON,
    };
    let cancel = async {
        // It may have ended by itself meanwhile.
        let _ = board.archive(CardId { id }).await;
        board.card(id).await
    };
    let job = timeout(CANCEL_LIMIT, cancel).await.context(why)??.card;
    Ok(Calibration {
        abandoned: why.to_owned(),
        ..job.and_then(|job| job.calibration).unwrap_or_default()
    })
}

/// Shows each case as it is decided, and whatever the critic is waiting for.
async fn follow(board: &Board, id: u64, events: &mut Events) -> Result<Calibration> {
    let mut shown = 0;
    loop {
        let event = events.next().await?;
        if event.card_id != id || event.is(EventKind::Card(CardEvent::Step)) {
            continue;
        }
        if let Some(EventKind::Card(CardEvent::Notice | CardEvent::Asked)) = event.kind() {
            warn!("{}", event.summary);
        }
        let job = board.card(id).await?.card.unwrap_or_default();
        let has_ended = job.status() == Status::Archived;
        let calibration = job.calibration.unwrap_or_default();
        let all = calibration.cases.len();
        while shown < calibration.next_case().unwrap_or(all) {
            let line = score_view::progress(&calibration.cases[shown]);
            shown += 1;
            eprintln!("{shown:>2} of {all}  {line}");
        }
        if has_ended {
            return Ok(calibration);
        }
    }
}

/// What was measured has been printed. A score that lacks cases must still not pass for whole.
fn check_is_whole(result: &Calibration) -> Result<()> {
    match calibration::gap(result) {
        Some(Gap::Abandoned(why)) => bail!("the calibration did not finish: {why}"),
        Some(Gap::NotRun(case)) => bail!(
            "not every case could be run, and those with code need python3 in the sandbox; {}: {}",
            case.pair,
            case.detail
        ),
        None => Ok(()),
    }
}
