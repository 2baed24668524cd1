//! The logs of a service: one for each slot, and its supervisor's when it is installed.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Result, ensure};
use project::{Service, State};
use serde_json::json;

use crate::{output, values::service_name};

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(value_parser = service_name())]
    role: Service,
    /// How many lines
    #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
    lines: usize,
    /// Go on printing what is added
    #[arg(short, long)]
    follow: bool,
}

struct Log {
    name: String,
    path: PathBuf,
    read_to: u64,
}

impl Log {
    /// The whole lines that were added since the last call.
    fn news(&mut self) -> Result<String> {
        let mut file = File::open(&self.path)?;
        let was_rotated = file.metadata()?.len() < self.read_to;
        if was_rotated {
            self.read_to = 0;
        }
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.read_to))?;
        file.read_to_end(&mut bytes)?;
        let last_break = bytes.iter().rposition(|byte| *byte == b'\n');
        bytes.truncate(last_break.map_or(0, |index| index + 1));
        self.read_to += bytes.len() as u64;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

pub(super) async fn show(state: &State, given: Arguments, json: bool) -> Result<()> {
    let role = given.role;
    let slots = (2..=u8::MAX).map(|slot| format!("{role}-{slot}"));
    let names = [role.installed_lock(), role.to_string()]
        .into_iter()
        .chain(slots);
    let logs = names.map(|name| Log {
        path: state.logs().join(format!("{name}.log")),
        name,
        read_to: 0,
    });
    let mut logs: Vec<Log> = logs.filter(|log| log.path.exists()).collect();
    ensure!(
        !logs.is_empty(),
        "the {role} has not run yet, so it has no log; `pushloop up` starts it"
    );
    let is_one = logs.len() == 1;
    let mut at_most = given.lines;
    loop {
        for log in &mut logs {
            let news = log.news()?;
            let skipped = news.lines().count().saturating_sub(at_most);
            for line in news.lines().skip(skipped) {
                match is_one {
                    _ if json => output::json(&json!({"log": log.name, "line": line}))?,
                    true => say!("{line}"),
                    false => say!("{}: {line}", log.name),
                }
            }
        }
        if !given.follow {
            return Ok(());
        }
        at_most = usize::MAX;
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
