//! How a table of the config is declared.

use std::time::Duration;

use serde::{Deserialize, Deserializer};

pub(crate) const MINUTE: Duration = Duration::from_secs(60);
pub(crate) const HOUR: Duration = Duration::from_secs(3600);

/// Declares a table whose keys are all optional, each beside its default.
macro_rules! table {
    ($name:ident { $($(#[$meta:meta])* $key:ident: $kind:ty = $default:expr),* $(,)? }) => {
        #[derive(Clone, Debug, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table of keys")]
        pub struct $name {
            $($(#[$meta])* pub $key: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}
pub(crate) use table;

pub(super) fn one_or_many<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a command or a list of commands")]
    enum Commands {
        One(String),
        Many(Vec<String>),
    }
    Ok(Some(match Commands::deserialize(deserializer)? {
        Commands::One(command) => vec![command],
        Commands::Many(commands) => commands,
    }))
}
