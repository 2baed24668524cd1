//! The CPU time and memory of running services, not counting the commands that they start.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::time::timeout;

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub(super) struct Usage {
    pub(super) wall: Duration,
    pub(super) cpu: Duration,
    /// The most that they held together, of all the times that we looked.
    pub(super) peak_bytes: u64,
}

pub(super) async fn during<T>(
    pids: &[u32],
    work: impl Future<Output = Result<T>>,
) -> Result<(T, Usage)> {
    let pids: Vec<Pid> = pids.iter().copied().map(Pid::from_u32).collect();
    let (mut system, mut peak_bytes) = (System::new()?, 0);
    let mut cpu_so_far = || {
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory();
        let ours = ProcessesToUpdate::Some(&pids);
        system.refresh_processes_specifics(ours, true, wanted.without_tasks());
        let (mut bytes, mut millis) = (0, 0);
        for &pid in &pids {
            let process = system.process(pid);
            let process = process.context("a service ended during the bench")?;
            bytes += process.memory();
            millis += process.accumulated_cpu_time();
        }
        peak_bytes = bytes.max(peak_bytes);
        anyhow::Ok(Duration::from_millis(millis))
    };
    let (cpu_before, started, mut work) = (cpu_so_far()?, Instant::now(), pin!(work));
    let result = loop {
        match timeout(LOOK_EVERY, &mut work).await {
            Ok(result) => break result?,
            Err(_) => cpu_so_far()?,
        };
    };
    let usage = Usage {
        wall: started.elapsed(),
        cpu: cpu_so_far()?.saturating_sub(cpu_before),
        peak_bytes,
    };
    Ok((result, usage))
}
