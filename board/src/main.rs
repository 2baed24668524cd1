//! The board: the only owner of SQLite. It never calls a model and never runs a command.

mod commands;
mod database;
mod error;
mod hermes;
mod rpc;
mod rules;
mod silence;
mod socket;
mod tables;
#[cfg(test)]
mod tests;
mod txn;
mod upkeep;
mod writer;

use std::{env, path::Path, process::ExitCode, time::Duration};

use anyhow::{Result, bail};
use project::Project;
use proto::{Event, Role, board_server::BoardServer};
use service::Service;
use tokio::{sync::mpsc, time::Instant};

use crate::{rpc::Rpc, txn::Settings, writer::Writer};

const SWEEP_INTERVAL: Duration = Duration::from_millis(500);

fn main() -> ExitCode {
    // `pushloop restore` and `pushloop import` use these flags, since only the board opens SQLite.
    match &env::args_os().collect::<Vec<_>>()[..] {
        [_, flag, path] if flag == "--ready-to-restore" => {
            service::exit_code(upkeep::make_ready_to_restore(Path::new(path)))
        }
        [_, flag, path, project] if flag == "--read-hermes" => {
            service::exit_code(hermes::print(Path::new(path), Path::new(project)))
        }
        _ => service::run(Role::Board, serve),
    }
}

async fn serve(service: Service) -> Result<()> {
    let Service {
        project,
        bus,
        shutdown,
        ..
    } = service;
    let database = database::open(&project.state().database())?;
    let (events, committed) = mpsc::unbounded_channel();
    let writer = Writer::start(database, Settings::from(&*project.config()), events)?;
    let rpc = Rpc::new(writer.clone());
    let socket = project.state().socket()?;
    tokio::select! {
        () = shutdown.cancelled() => database::fold_in_log(&project.state().database()),
        () = sweep(&writer, &project) => Ok(()),
        () = publish(&bus, committed) => bail!("the database thread ended"),
        ended = proto::serve(bus.clone(), BoardServer::new(rpc.clone())) => Ok(ended?),
        ended = socket::serve(&socket, rpc) => ended,
    }
}

async fn publish(bus: &async_nats::Client, mut committed: mpsc::UnboundedReceiver<Event>) {
    while let Some(event) = committed.recv().await {
        tracing::info!(
            card = event.card_id,
            run = event.run_id,
            "{}",
            event.summary
        );
        // A listener that misses one finds the gap and reads the log.
        if let Err(error) = proto::publish(bus, &event).await {
            tracing::warn!("could not publish event {}: {error}", event.seq);
        }
    }
}

async fn sweep(writer: &Writer, project: &Project) {
    for count in 0_u64.. {
        let before = Instant::now();
        tokio::time::sleep(SWEEP_INTERVAL).await;
        // A longer gap is the machine asleep or the board frozen, which is nobody's silence.
        let awake = before.elapsed().min(2 * SWEEP_INTERVAL);
        let settings = Settings::from(&*project.config());
        let swept = writer.call(Role::Board, move |txn| {
            txn.adopt_settings(settings, count == 0)?;
            txn.sweep(awake)
        });
        if let Err(error) = swept.await {
            tracing::error!("sweep: {error}");
        }
    }
}
