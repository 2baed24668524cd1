//! What a bench prints.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::meter::Usage;
use crate::output;

#[derive(Default)]
pub(super) struct Figures {
    values: Vec<(String, f64)>,
    lines: Vec<String>,
}

/// By nearest rank, in milliseconds.
fn percentile(sorted: &[Duration], percent: usize) -> Option<f64> {
    let rank = (sorted.len() * percent).div_ceil(100);
    Some(sorted.get(rank.checked_sub(1)?)?.as_secs_f64() * 1000.0)
}

impl Figures {
    pub(super) fn add(&mut self, key: &str, label: &str, value: f64, unit: &str) {
        let rounded = (value * 1000.0).round() / 1000.0;
        self.values.push((key.to_owned(), rounded));
        self.lines.push(format!("{label:<44}{value:>9.2} {unit}"));
    }

    /// Adds `PREFIXp50_ms` and `PREFIXp99_ms`, unless nothing was timed.
    pub(super) fn add_times(&mut self, prefix: &str, label: &str, mut times: Vec<Duration>) {
        times.sort();
        for percent in [50, 99] {
            if let Some(millis) = percentile(&times, percent) {
                let key = format!("{prefix}p{percent}_ms");
                self.add(&key, &format!("{label}, p{percent}"), millis, "ms");
            }
        }
    }

    pub(super) fn add_load(&mut self, cycles: u32, usage: &Usage) {
        let cycles = f64::from(cycles);
        let rate = cycles / usage.wall.as_secs_f64();
        self.add("cycles_per_s", "Throughput", rate, "cycles/s");
        let each = usage.cpu.as_secs_f64() * 1000.0 / cycles;
        self.add("cpu_ms_per_cycle", "CPU for each cycle", each, "ms");
        self.add_usage(usage);
    }

    pub(super) fn add_usage(&mut self, usage: &Usage) {
        let busy = 100.0 * usage.cpu.as_secs_f64() / usage.wall.as_secs_f64();
        self.add("cpu_percent", "CPU", busy, "% of a core");
        let memory = usage.peak_bytes as f64 / (1024.0 * 1024.0);
        self.add("peak_memory_mib", "Peak memory", memory, "MiB");
    }

    /// The figures follow `about` as JSON, and `title` in words.
    pub(super) fn print(self, mut about: Value, title: &str, json: bool) -> Result<()> {
        for (key, value) in self.values {
            about[key] = json!(value);
        }
        output::result(json, about, format!("{title}\n{}", self.lines.join("\n")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_a_time_that_was_really_taken() {
        let times: Vec<_> = (1..=150).map(Duration::from_secs).collect();
        assert_eq!(percentile(&times, 50), Some(75_000.0));
        assert_eq!(percentile(&times, 99), Some(149_000.0));
        assert_eq!(percentile(&times[..1], 99), Some(1_000.0));
        assert_eq!(percentile(&[], 50), None);
    }
}
