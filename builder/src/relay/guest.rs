//! What the relay remembers of one machine. None of it gives a right, so a restart loses nothing.

use std::{
    cell::{Cell, RefCell},
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use bytes::Bytes;
use project::{Machine, Project};
use prost::Message;
use proto::{Pulse, PulseRequest};
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tonic::Status;

/// An honest builder has two or three, and their repeats.
const REQUESTS_IN_FLIGHT_MAX: usize = 32;
const UPLOAD_BYTES_PER_ATTEMPT_MAX: usize = 1024 * 1024 * 1024;
/// After this long without a pulse, another host may take over the invitation.
const HOST_GONE_AFTER: Duration = Duration::from_secs(10);

type Answer = Result<Bytes, Status>;

pub(super) struct Guest {
    pub(super) machine: Machine,
    /// The host that sent the last pulse, and when.
    host: RefCell<Option<(String, Instant)>>,
    line: Semaphore,
    /// An attempt, and the bytes uploaded for it.
    uploaded: Cell<(u64, usize)>,
    /// The key of the last slow request, and its answer.
    last_slow: Mutex<Option<(String, Answer)>>,
}

impl Guest {
    pub(super) fn new(machine: Machine) -> Guest {
        Guest {
            machine,
            host: RefCell::default(),
            line: Semaphore::new(REQUESTS_IN_FLIGHT_MAX),
            uploaded: Cell::default(),
            last_slow: Mutex::default(),
        }
    }

    pub(super) fn take_pulse(&self, project: &Project, request: &[u8]) -> Result<Bytes> {
        let PulseRequest { host } = PulseRequest::decode(request)?;
        // Two on one invitation would keep taking the card from each other.
        if let Some((other, at)) = &*self.host.borrow()
            && *other != host
            && at.elapsed() < HOST_GONE_AFTER
        {
            bail!(Status::unauthenticated(format!(
                "another builder is working as {}; each needs its own `pushloop machine invite`",
                self.machine.name
            )));
        }
        self.host.replace(Some((host, Instant::now())));
        project.state().note_seen(&self.machine);
        // Half of the board's limit, so the work has ended before the card goes to another.
        let cut_off = project.config().board.machine_silence / 2;
        let pulse = Pulse {
            stopped: project.is_stopped(),
            cut_off_millis: u64::try_from(cut_off.as_millis()).unwrap_or(u64::MAX),
        };
        Ok(pulse.encode_to_vec().into())
    }

    /// `None` if the machine has too many requests waiting.
    pub(super) fn place_in_line(&self) -> Option<SemaphorePermit<'_>> {
        self.line.try_acquire().ok()
    }

    pub(super) fn count_upload(&self, attempt_id: u64, bytes: usize) -> Result<()> {
        let (counted, before) = self.uploaded.get();
        let total = bytes + if counted == attempt_id { before } else { 0 };
        if total > UPLOAD_BYTES_PER_ATTEMPT_MAX {
            bail!(Status::resource_exhausted("an attempt may upload 1 GiB"));
        }
        self.uploaded.set((attempt_id, total));
        Ok(())
    }

    /// For work that can outlast the machine's patience. A repeat waits for the first answer.
    pub(super) async fn once(&self, key: &str, work: impl Future<Output = Answer>) -> Answer {
        let mut last = self.last_slow.lock().await;
        match &*last {
            Some((answered, answer)) if answered == key => answer.clone(),
            _ => last.insert((key.to_owned(), work.await)).1.clone(),
        }
    }
}
