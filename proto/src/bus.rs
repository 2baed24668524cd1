use std::time::Duration;

use async_nats::{Client, ConnectError, ConnectOptions};

use crate::{Role, subject};

const RECONNECT_DELAY_MAX: Duration = Duration::from_millis(500);

/// What a role needs to join the bus. It has no `Debug`, which keeps the password out of logs.
#[derive(Clone)]
pub struct Login {
    pub url: String,
    pub role: Role,
    pub password: String,
}

/// Joins the bus. After the first connection the client reconnects by itself, for ever.
pub async fn connect(login: &Login) -> Result<Client, ConnectError> {
    ConnectOptions::with_user_and_password(login.role.to_string(), login.password.clone())
        .name(format!("pushloop-{}", login.role))
        .custom_inbox_prefix(subject::inbox(login.role))
        .max_reconnects(None)
        .reconnect_delay_callback(|tries| {
            let waited = u64::try_from(tries.saturating_sub(1)).unwrap_or(u64::MAX);
            Duration::from_millis(waited.saturating_mul(50)).min(RECONNECT_DELAY_MAX)
        })
        // A forbidden publish reports success, so this is the only sign of one.
        .event_callback(|event| async move {
            match event {
                async_nats::Event::ServerError(error) => tracing::warn!("bus: {error}"),
                other => tracing::debug!("bus: {other}"),
            }
        })
        .connect(&login.url)
        .await
}
