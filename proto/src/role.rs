use std::fmt;

/// Who is on the bus. Each role is a NATS user that may publish only under its own name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Owner,
    Driver,
    Builder,
    Critic,
    Reporter,
    Board,
    Observer,
    /// Stands in on the first host for builders on other machines.
    Relay,
}

impl Role {
    pub const ALL: &[Role] = &[
        Role::Owner,
        Role::Driver,
        Role::Builder,
        Role::Critic,
        Role::Reporter,
        Role::Board,
        Role::Observer,
        Role::Relay,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Role::Owner => "owner",
            Role::Driver => "driver",
            Role::Builder => "builder",
            Role::Critic => "critic",
            Role::Reporter => "reporter",
            Role::Board => "board",
            Role::Observer => "observer",
            Role::Relay => "relay",
        }
    }

    pub fn from_name(name: &str) -> Option<Role> {
        Role::ALL.iter().copied().find(|role| role.name() == name)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
