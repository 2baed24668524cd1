//! The throwaway repository, and what the stand-in model does in it.

use anyhow::{Result, bail};
use proto::Role;
use serde_json::{Value, json};

const SOURCES: usize = 24;

/// A builder reads this many files, and then writes, runs and submits.
pub(super) const BUILDER_READS: usize = 9;
const BUILDER_RUNS_AT: usize = BUILDER_READS + 1;

fn source_path(number: usize) -> String {
    format!("library/part_{number}.txt")
}

/// Paths and their contents.
pub(super) fn sources() -> impl Iterator<Item = (String, String)> {
    (0..SOURCES).map(|number| {
        let lines = (1..=8).map(|factor| {
            format!("scale_{number}_by_{factor}(amount) returns amount times {factor}\n")
        });
        (source_path(number), lines.collect())
    })
}

/// The tool and arguments of a role's next reply. `opening` is its first prompt.
pub(super) fn next_call(role: Role, step: usize, opening: &str) -> Result<(&'static str, Value)> {
    use Role::*;
    let file = file_asked_for(opening);
    Ok(match (role, step) {
        (Driver, _) => ("finish_tick", json!({"note": "Nothing is to be added."})),
        (Critic, 0) => ("read_file", json!({"path": file})),
        (Critic, _) => ("verdict", json!({"accept": true, "findings": []})),
        (Builder, ..BUILDER_READS) => ("read_file", json!({"path": source_path(step)})),
        (Builder, BUILDER_READS) => (
            "write_file",
            json!({"path": file, "content": "All scale.\n"}),
        ),
        (Builder, BUILDER_RUNS_AT) => ("run", json!({"command": format!("test -f {file}")})),
        (Builder, _) => ("submit", json!({"summary": "The note is written."})),
        (Owner | Reporter | Board | Observer | Relay, _) => bail!("the {role} calls no model"),
    })
}

/// From the card's title.
fn file_asked_for(opening: &str) -> &str {
    let mut lines = opening.lines();
    let file = lines.find_map(|line| line.strip_prefix("Write "));
    file.unwrap_or_default()
}
