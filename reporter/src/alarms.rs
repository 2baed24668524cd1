//! The two things on the board that cannot wait for the digest.

use anyhow::Result;
use chat::{DAY, Outbox, Record, Topic, now};
use client::Board;
use project::Project;
use proto::Alarm;

pub(crate) async fn raise(board: &Board, project: &Project) -> Result<()> {
    let alarms = board.read_alarms().await?;
    let news = [
        alarms
            .overspend
            .map(|alarm| (Topic::Overspend, alarm.at, overspend(&alarm))),
        alarms
            .credential
            .map(|alarm| (Topic::Credential, alarm.at, credential(&alarm))),
    ];
    let now = now();
    for (topic, at, text) in news.into_iter().flatten() {
        if at > now - DAY {
            Outbox::change(project.state(), |outbox| {
                outbox.interrupt(topic, text, at, now)
            })?;
        }
    }
    Ok(())
}

fn overspend(alarm: &Alarm) -> String {
    format!(
        "💸 Card #{} needs more money than the spend cap allows.\n\n{}\n\nTo allow it, raise the cap in CHARTER.md.",
        alarm.card_id,
        digest::detail(&alarm.summary)
    )
}

/// A model chose the name, so it stays out of the commands that the owner might paste.
fn credential(alarm: &Alarm) -> String {
    format!(
        "🔑 Card #{id} is blocked on a credential that the builder cannot get: {}\n\n\
         Store it with `pushloop secret set NAME`, add NAME to `sandbox.env_passthrough`, \
         then run `pushloop card unblock {id}`. Don't send it here.",
        digest::detail(&alarm.summary),
        id = alarm.card_id,
    )
}
