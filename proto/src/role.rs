use strum::{Display, IntoStaticStr, VariantArray};

/// Who is on the bus. Each role is a NATS user that may publish only under its own name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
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
    pub const ALL: &[Role] = Role::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn from_name(name: &str) -> Option<Role> {
        Role::ALL.iter().copied().find(|role| role.name() == name)
    }
}
