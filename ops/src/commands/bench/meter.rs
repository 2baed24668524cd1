//! The CPU time and memory of running services, not counting the commands that they start.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub(super) struct Usage {
    pub(super) wall: Duration,
    pub(super) cpu: Duration,
    /// The most that they held together, of all the times that we looked.
    pub(super) peak_bytes: u64,
}

struct Meter {
    system: System,
    pids: Vec<Pid>,
    peak_bytes: u64,
}

impl Meter {
    /// Returns the CPU time so far.
    fn read(&mut self) -> Result<Duration> {
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory();
        let pids = ProcessesToUpdate::Some(&self.pids);
        self.system
            .refresh_processes_specifics(pids, true, wanted.without_tasks());
        let found = self.pids.iter().filter_map(|pid| self.system.process(*pid));
        let found: Vec<_> = found.collect();
        ensure!(
            found.len() == self.pids.len(),
            "a service ended during the bench"
        );
        let bytes = found.iter().map(|process| process.memory()).sum();
        self.peak_bytes = self.peak_bytes.max(bytes);
        let millis = found.iter().map(|process| process.accumulated_cpu_time());
        Ok(Duration::from_millis(millis.sum()))
    }

    async fn keep_reading(&mut self) -> anyhow::Error {
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            if let Err(error) = self.read() {
                return error;
            }
        }
    }
}

pub(super) async fn during<T>(
    pids: &[u32],
    work: impl Future<Output = Result<T>>,
) -> Result<(T, Usage)> {
    let mut meter = Meter {
        system: System::new()?,
        pids: pids.iter().copied().map(Pid::from_u32).collect(),
        peak_bytes: 0,
    };
    let (cpu_before, started) = (meter.read()?, Instant::now());
    let result = tokio::select! {
        result = work => result?,
        error = meter.keep_reading() => return Err(error),
    };
    let usage = Usage {
        wall: started.elapsed(),
        cpu: meter.read()?.saturating_sub(cpu_before),
        peak_bytes: meter.peak_bytes,
    };
    Ok((result, usage))
}
