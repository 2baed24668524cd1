//! Whether the first host can be heard, and whether its kill switch is on.

use std::{
    cell::Cell,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::{Error, anyhow};
use async_nats::{ConnectErrorKind, connection::State};
use futures_util::{StreamExt, stream};
use project::STOP_REASON;
use proto::{Cause, Pulse, PulseRequest, Transport, relay_client::RelayClient};
use service::Service;
use tokio::time::{sleep, timeout};

pub(crate) const REVOKED: &str = "the first host has revoked this machine, or never invited it; \
    run `pushloop machine invite` there for a new invitation";

const PULSE_EVERY: Duration = Duration::from_millis(500);
/// Pulses overlap, so one that is lost or slow does not hold up the next.
const PULSES_IN_FLIGHT: u32 = 16;
const LOOK_EVERY: Duration = Duration::from_millis(100);
const TRY_LOGIN_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Link {
    /// The last pulse, and when it came.
    heard: Cell<Option<(Pulse, Instant)>>,
}

impl Link {
    fn is_up(&self) -> bool {
        let heard = self.heard.get();
        heard.is_some_and(|(pulse, at)| at.elapsed() < Duration::from_millis(pulse.cut_off_millis))
    }

    /// Returns at the next pulse.
    pub(super) async fn until_heard(&self) {
        let since = Instant::now();
        while self.heard.get().is_none_or(|(_, at)| at < since) {
            sleep(LOOK_EVERY).await;
        }
    }

    /// Returns when the work in hand must end, with the cause to hand it back with.
    pub(super) async fn until_halted(&self) -> (Cause, String) {
        loop {
            if self.heard.get().is_some_and(|(pulse, _)| pulse.stopped) {
                return (Cause::Stopped, STOP_REASON.to_owned());
            }
            if !self.is_up() {
                return (
                    Cause::Shutdown,
                    "it was cut off from the first host".to_owned(),
                );
            }
            sleep(LOOK_EVERY).await;
        }
    }

    /// Returns only when the first host refuses this machine for good.
    pub(super) async fn keep_up(&self, service: &Service) -> Error {
        tokio::select! {
            refusal = self.take_pulses(service) => refusal,
            () = until_login_is_refused(service) => anyhow!(REVOKED),
        }
    }

    async fn take_pulses(&self, service: &Service) -> Error {
        let transport = Transport::new(service.bus.clone(), service.caller.clone(), None);
        let take = async |()| {
            let host = service.project.state().account();
            let mut relay = RelayClient::new(transport.clone());
            let pulse = relay.take_pulse(PulseRequest { host });
            timeout(PULSE_EVERY * PULSES_IN_FLIGHT, pulse).await
        };
        let later = stream::repeat(PULSE_EVERY).then(sleep);
        let ticks = stream::iter([()]).chain(later);
        let mut answers = pin!(ticks.map(take).buffer_unordered(PULSES_IN_FLIGHT as usize));
        let mut was_up = false;
        loop {
            match answers.next().await {
                Some(Ok(Ok(pulse))) => self.heard.set(Some((pulse.into_inner(), Instant::now()))),
                Some(Ok(Err(refusal))) if refusal.code() == tonic::Code::Unauthenticated => {
                    return anyhow!("{}", refusal.message());
                }
                _ => {}
            }
            match (std::mem::replace(&mut was_up, self.is_up()), was_up) {
                (false, true) => tracing::info!("connected to the first host"),
                (true, false) => tracing::warn!("cut off from the first host; waiting for it"),
                _ => {}
            }
        }
    }
}

/// The client tries to reconnect for ever and does not say why it cannot, so we ask.
async fn until_login_is_refused(service: &Service) {
    loop {
        sleep(TRY_LOGIN_EVERY).await;
        if service.bus.connection_state() != State::Connected
            && let Ok(login) = service.project.state().login(service.role)
            && let Err(error) = proto::connect(&login).await
            && error.kind() == ConnectErrorKind::AuthorizationViolation
        {
            return;
        }
    }
}
