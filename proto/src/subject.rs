//! The names of things on the bus.

use crate::{Event, Role};

/// Every request to the board.
pub const ALL_RPCS: &str = "pushloop.rpc.>";

/// Every event.
pub const ALL_EVENTS: &str = "pushloop.event.>";

/// Every request from another machine.
pub const ALL_MACHINE_RPCS: &str = "pushloop.machine.>";
pub(crate) const MACHINE_PREFIX: &str = "pushloop.machine.";

/// The prefix of every machine's replies.
pub const MACHINE_INBOXES: &str = "_INBOX_machine";

/// Empty messages that stand in for events, which other machines may not read.
pub const WAKE: &str = "pushloop.wake";

pub fn rpc(role: Role, method: &str) -> String {
    format!("pushloop.rpc.{role}.{method}")
}

/// The caller and the method. NATS permissions make the caller trustworthy.
pub(crate) fn parse_rpc(subject: &str) -> Option<(Role, &str)> {
    let (role, method) = subject.strip_prefix("pushloop.rpc.")?.split_once('.')?;
    Some((Role::from_name(role)?, method))
}

pub fn event(event: &Event) -> String {
    format!(
        "pushloop.event.{}.{}.{}",
        event.entity, event.id, event.what
    )
}

/// The prefix of the subjects on which a role gets its replies.
pub fn inbox(role: Role) -> String {
    format!("_INBOX_{role}")
}
