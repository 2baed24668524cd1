//! Builders on other machines: their slots, and their requests as the relay sees them.

use async_nats::{Client, Message, Subject};
use bytes::Bytes;
use tonic::Status;

use crate::{Caller, Card, IDEMPOTENCY_KEY, Phase, Slot, random_hex, server, subject};

/// Keeps a card from builders on other machines.
pub const FIRST_HOST_TAG: &str = "first-host";

const SLOT_PREFIX: &str = "builder@";

impl Slot {
    pub fn of_machine(name: &str) -> Slot {
        Slot {
            name: format!("{SLOT_PREFIX}{name}"),
        }
    }

    pub fn is_on_another_machine(name: &str) -> bool {
        name.starts_with(SLOT_PREFIX)
    }
}

impl Card {
    /// Shipping takes the owner's remotes and credentials, which never leave the first host.
    pub fn stays_on_first_host(&self) -> bool {
        self.run_phase() == Some(Phase::Ship)
            || self.spec().tags.iter().any(|tag| tag == FIRST_HOST_TAG)
    }
}

/// A request from another machine. Only `machine` can be trusted, through the bus's permissions.
pub struct MachineRequest {
    pub machine: String,
    pub method: String,
    /// Its idempotency key, which cannot be the same as another caller's.
    pub key: String,
    pub payload: Bytes,
    inbox: Subject,
}

impl MachineRequest {
    /// `None` if it is malformed, or wants its reply anywhere but in the machine's own inbox.
    pub fn parse(message: Message) -> Option<MachineRequest> {
        let named = message.subject.strip_prefix(subject::MACHINE_PREFIX)?;
        let (machine, method) = named.split_once('.')?;
        let own_inbox = format!("{}.", Caller::Machine(machine.to_owned()).inbox());
        let inbox = message.reply.filter(|it| it.starts_with(&own_inbox))?;
        let headers = message.headers.unwrap_or_default();
        let key = match headers.get(IDEMPOTENCY_KEY) {
            Some(key) => crate::blob_hash(format!("{machine}.{key}").as_bytes()),
            None => random_hex(16),
        };
        Some(MachineRequest {
            machine: machine.to_owned(),
            method: method.to_owned(),
            key,
            payload: message.payload,
            inbox,
        })
    }

    pub async fn reply(self, bus: &Client, answer: Result<Bytes, Status>) {
        server::reply(bus, self.inbox, answer).await;
    }
}
