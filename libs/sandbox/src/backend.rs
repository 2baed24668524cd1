//! The choice of sandbox program.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Backend {
    #[strum(to_string = "bubblewrap")]
    Bubblewrap,
    Seatbelt,
    /// Confines nothing, but keeps the clean environment, the limits and the clean-up.
    #[strum(to_string = "none")]
    None,
}

impl Backend {
    pub fn native() -> Self {
        if cfg!(target_os = "macos") {
            Self::Seatbelt
        } else {
            Self::Bubblewrap
        }
    }
}
