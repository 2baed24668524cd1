//! The relay stands in on the first host for builders on other machines, and trusts none of them.
//!
//! A machine cannot reach the board. The relay passes on what a builder needs, for that machine's
//! own claim, and does the git work that needs the first host's repositories and secrets.

mod calls;
mod commits;
mod guest;
mod reports;

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

use anyhow::Result;
use async_nats::{Client, Message};
use bytes::Bytes;
use client::{Board, Wakeups};
use futures_util::StreamExt;
use proto::{MachineRequest, Role, subject};
use service::Service;
use tonic::Status;

use crate::away::REVOKED;
use calls::{Call, status};
use guest::Guest;

struct Relay {
    service: Service,
    /// As a builder.
    board: Board,
    /// The bus that machines are on.
    machines: Client,
    guests: RefCell<HashMap<String, Rc<Guest>>>,
}

pub(crate) async fn serve(service: Service) -> Result<()> {
    let (project, shutdown) = (service.project.clone(), service.shutdown.clone());
    let (state, listen) = (project.state(), project.config().bus.listen);
    let serving = async {
        let board = service::join_bus(|| state.login(Role::Builder)).await;
        let machines = match listen {
            Some(address) => service::join_bus(|| state.entrance_login(address)).await,
            None => service.bus.clone(),
        };
        let relay = Relay {
            board: Board::new(board, Role::Builder, None),
            guests: RefCell::default(),
            machines,
            service,
        };
        let requests = relay.machines.subscribe(subject::ALL_MACHINE_RPCS).await?;
        tokio::select! {
            () = requests.for_each_concurrent(None, |request| relay.attend(request)) => Ok(()),
            ended = relay.wake_machines() => ended,
        }
    };
    let address_moved = async {
        while project.config().bus.listen == listen {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    };
    tokio::select! {
        ended = serving => ended,
        () = shutdown.cancelled() => Ok(()),
        // The supervisor starts us again.
        () = address_moved => Ok(()),
    }
}

impl Relay {
    async fn wake_machines(&self) -> Result<()> {
        let mut wakeups = Wakeups::subscribe(&self.board).await?;
        loop {
            wakeups.wait().await;
            self.machines.publish(subject::WAKE, Bytes::new()).await?;
        }
    }

    async fn attend(&self, message: Message) {
        let Some(request) = MachineRequest::parse(message) else {
            return;
        };
        // A request that gets no answer is sent again.
        if let Some(answer) = self.answer(&request).await {
            request.reply(&self.machines, answer).await;
        }
    }

    async fn answer(&self, request: &MachineRequest) -> Option<Result<Bytes, Status>> {
        let project = &self.service.project;
        // Read for each request, so revoking holds even on a server that still has the user.
        let guest = match project.state().machine(&request.machine) {
            Ok(Some(machine)) => {
                let mut guests = self.guests.borrow_mut();
                let known = guests.entry(machine.id.clone());
                known
                    .or_insert_with(|| Rc::new(Guest::new(machine)))
                    .clone()
            }
            Ok(None) => return Some(Err(Status::unauthenticated(REVOKED))),
            Err(error) => {
                tracing::warn!("{error:#}");
                return None;
            }
        };
        if request.method == "TakePulse" {
            return Some(guest.take_pulse(project, &request.payload).map_err(status));
        }
        let _place = guest.place_in_line()?;
        let call = Call {
            service: &self.service,
            board: &self.board,
            guest: &guest,
            request,
            masker: project.masker(),
        };
        Some(call.answer().await.inspect_err(|refusal| {
            if refusal.code() != tonic::Code::Aborted {
                let line = format!("{}: {}", request.method, refusal.message());
                tracing::warn!("{}: {}", guest.machine.name, text::one_line(&line, 300));
            }
        }))
    }
}
