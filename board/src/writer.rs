//! The one thread that touches SQLite.
//!
//! Requests that arrive during a sync share the next one. Nobody is answered, and no event is
//! published, until the commit is durable.

use std::{iter, mem, sync::mpsc, thread};

use proto::{Event, Role};
use rusqlite::Connection;
use tokio::sync::{
    mpsc::{UnboundedSender, unbounded_channel},
    oneshot, watch,
};

use crate::{
    database,
    error::{Error, Result, with_remedy},
    rules::{reuse::Prompts, turns::Turns},
    silence::Silence,
    tables::Tables,
    txn::{Settings, Txn},
};

const BATCH_MAX: usize = 256;

/// Does one request's work, and returns how to answer it once the commit's fate is known.
type Job = Box<dyn FnOnce(&mut Keeper) -> Respond + Send>;
type Respond = Box<dyn FnOnce(Option<&rusqlite::Error>) + Send>;

/// A batch whose fate is known.
struct Settled {
    responses: Vec<Respond>,
    failure: Option<rusqlite::Error>,
    events: Vec<Event>,
}

impl Settled {
    fn announce(self, events: &UnboundedSender<Event>) {
        for respond in self.responses {
            respond(self.failure.as_ref());
        }
        for event in self.events {
            let _ = events.send(event);
        }
    }
}

pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// The database, and what the board keeps in memory beside it.
pub(crate) struct Keeper {
    db: Connection,
    settings: Settings,
    silence: Silence,
    turns: Turns,
    prompts: Prompts,
    spent_day: Option<(i64, proto::Spend)>,
    unpublished: Vec<Event>,
    /// Writing on would make it worse, so the board ends and its next start checks the file.
    met_damage: bool,
}

impl Keeper {
    pub(crate) fn new(db: Connection, settings: Settings) -> Self {
        Self {
            db,
            settings,
            silence: Silence::default(),
            turns: Turns::default(),
            prompts: Prompts::default(),
            spent_day: None,
            unpublished: Vec::new(),
            met_damage: false,
        }
    }

    /// Runs one request. If it fails, it leaves no trace.
    pub(crate) fn attempt<T>(
        &mut self,
        caller: Role,
        now: i64,
        work: impl FnOnce(&mut Txn) -> Result<T>,
    ) -> Result<T> {
        let mut txn = Txn {
            tables: Tables::new(&self.db),
            now,
            caller,
            settings: &mut self.settings,
            silence: &mut self.silence,
            turns: &mut self.turns,
            prompts: &mut self.prompts,
            spent_day: &mut self.spent_day,
            events: Vec::new(),
        };
        let answer = all_or_nothing(&self.db, || work(&mut txn))?;
        self.unpublished.extend(txn.events);
        Ok(answer)
    }

    /// Runs SQL that is no request. If it fails, it leaves no trace.
    pub(crate) fn maintain<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        all_or_nothing(&self.db, || work(&self.db))
    }

    fn run_batch(&mut self, jobs: Vec<Job>) -> Settled {
        let begun = self.db.execute_batch("BEGIN");
        let mut responses = Vec::new();
        for job in jobs {
            responses.push(job(self));
            // On some errors, such as a full disk, SQLite rolls the whole batch back by itself.
            if self.db.is_autocommit() {
                break;
            }
        }
        let failure = begun.and_then(|()| self.db.execute_batch("COMMIT")).err();
        if failure.is_some() {
            let _ = self.db.execute_batch("ROLLBACK");
            self.unpublished.clear();
        }
        Settled {
            responses,
            failure,
            events: mem::take(&mut self.unpublished),
        }
    }
}

/// rusqlite's own savepoint parses its SQL every time.
fn all_or_nothing<T>(db: &Connection, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let run = |sql| db.prepare_cached(sql)?.execute([]);
    run("SAVEPOINT request")?;
    let answer = work().and_then(|answer| Ok(run("RELEASE request").map(|_| answer)?));
    if answer.is_err() {
        // If even that fails, the whole batch must go.
        let undone = run("ROLLBACK TO request").and_then(|_| run("RELEASE request"));
        let _ = undone.or_else(|_| run("ROLLBACK"));
    }
    answer
}

#[derive(Clone)]
pub(crate) struct Writer {
    jobs: mpsc::Sender<Job>,
    /// Changes when a seat at a model server may have come free.
    pub(crate) seats: watch::Receiver<()>,
}

impl Writer {
    pub(crate) fn start(
        db: Connection,
        settings: Settings,
        events: UnboundedSender<Event>,
    ) -> std::io::Result<Writer> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (stir, seats) = watch::channel(());
        // Waking the other thread is dear, so that is done once for a whole batch.
        let (settle, mut settled) = unbounded_channel::<Settled>();
        tokio::spawn(async move {
            while let Some(batch) = settled.recv().await {
                batch.announce(&events);
            }
        });
        thread::Builder::new()
            .name("sqlite".into())
            .spawn(move || {
                let mut keeper = Keeper::new(db, settings);
                while !keeper.met_damage
                    && let Ok(first) = queue.recv()
                {
                    // Later arrivals wait, so that the bus carries one batch while we do the next.
                    let batch = iter::once(first).chain(queue.try_iter()).take(BATCH_MAX);
                    let _ = settle.send(keeper.run_batch(batch.collect()));
                    if mem::take(&mut keeper.turns.stirred) {
                        stir.send_replace(());
                    }
                }
            })?;
        Ok(Writer { jobs, seats })
    }

    pub(crate) async fn call<T: Send + 'static>(
        &self,
        caller: Role,
        work: impl FnOnce(&mut Txn) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.enqueue(move |keeper| keeper.attempt(caller, now(), work))
            .await
    }

    /// `work` is given the time.
    pub(crate) async fn maintain<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection, i64) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.enqueue(move |keeper| keeper.maintain(|db| work(db, now())))
            .await
    }

    async fn enqueue<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Keeper) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let job: Job = Box::new(move |keeper| {
            let result = work(keeper);
            if let Err(Error::Database(error)) = &result {
                keeper.met_damage |= database::is_damage(error);
            }
            Box::new(move |failure| {
                let _ = answer.send(match (result, failure) {
                    (Err(own @ Error::Database(_)), _) => Err(own),
                    (_, Some(failure)) => Err(Error::NotSaved(with_remedy(failure))),
                    (result, None) => result,
                });
            })
        });
        // If the thread is gone, so is the job's sender, which the next line reports.
        let _ = self.jobs.send(job);
        answered
            .await
            .map_err(|_| Error::NotSaved("it is shutting down".into()))?
    }
}
