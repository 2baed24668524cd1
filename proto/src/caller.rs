use crate::{Role, subject};

/// Who sends a request, which decides where it goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    /// Talks to the board.
    Role(Role),
    /// A builder on another machine, by its id. It talks to the relay alone.
    Machine(String),
}

impl From<Role> for Caller {
    fn from(role: Role) -> Self {
        Caller::Role(role)
    }
}

impl Caller {
    pub fn rpc(&self, method: &str) -> String {
        match self {
            Caller::Role(role) => subject::rpc(*role, method),
            Caller::Machine(id) => format!("{}{id}.{method}", subject::MACHINE_PREFIX),
        }
    }

    /// The prefix of the subjects on which it gets its replies.
    pub fn inbox(&self) -> String {
        match self {
            Caller::Role(role) => subject::inbox(*role),
            Caller::Machine(id) => format!("{}.{id}", subject::MACHINE_INBOXES),
        }
    }

    /// Where it hears that the board has changed.
    pub fn hints(&self) -> &'static str {
        match self {
            Caller::Role(_) => subject::ALL_EVENTS,
            Caller::Machine(_) => subject::WAKE,
        }
    }
}
