//! The protocol's side of one session, as a task that takes prompts and gives messages.

use std::{io, path::PathBuf};

use agent_client_protocol::{
    Agent, Client, Error, Lines, UntypedMessage, on_receive_notification, on_receive_request,
    schema::ProtocolVersion,
    v1::{
        ConnectionTo, Responder,
        schema::{
            Implementation, InitializeRequest, NewSessionRequest, PermissionOption,
            PermissionOptionKind, PromptRequest, PromptResponse, RequestPermissionOutcome,
            RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome,
            SessionNotification, SessionUpdate, ToolCallUpdate,
        },
    },
};
use futures_util::{Sink, Stream, sink, stream};
use sandbox::Streams;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::unix::pipe,
    sync::mpsc::{UnboundedReceiver, UnboundedSender},
};

/// A longer line is read in pieces, none of which is a message.
const LINE_BYTES_MAX: u64 = 32 * 1024 * 1024;

pub(crate) enum Message {
    /// The session is open.
    Ready(Option<Implementation>),
    Update(SessionUpdate),
    Asks(ToolCallUpdate, Permission),
    Stopped(PromptResponse),
    /// The last message, unless the agent simply goes away.
    Failed(Error),
}

/// A question that the agent waits on.
pub struct Permission {
    options: Vec<PermissionOption>,
    responder: Responder<RequestPermissionResponse>,
}

impl Permission {
    /// The answer is for this call alone. After "always", the agent would stop asking.
    pub fn answer(self, allow: bool) {
        let wanted = match allow {
            true => PermissionOptionKind::AllowOnce,
            false => PermissionOptionKind::RejectOnce,
        };
        let option = self.options.into_iter().find(|it| it.kind == wanted);
        let outcome = option.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
        });
        // An agent that has gone is noticed at the next event.
        let _ = self
            .responder
            .respond(RequestPermissionResponse::new(outcome));
    }
}

pub(crate) async fn converse(
    streams: Streams,
    folder: PathBuf,
    prompts: UnboundedReceiver<String>,
    messages: UnboundedSender<Message>,
) {
    let (updates, questions) = (messages.clone(), messages.clone());
    let ended = Client
        .v1()
        .on_receive_notification(
            async move |notification: SessionNotification, _| {
                pass_on(&updates, Message::Update(notification.update))
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                let options = request.options;
                let permission = Permission { options, responder };
                pass_on(&questions, Message::Asks(request.tool_call, permission))
            },
            on_receive_request!(),
        )
        // Left alone, a request for what we never offered would wait for a handler for ever.
        .on_receive_request(
            async |_: UntypedMessage, responder: Responder, _| {
                responder.respond_with_error(Error::method_not_found())
            },
            on_receive_request!(),
        )
        .connect_with(
            Lines::new(outgoing(streams.input), incoming(streams.output)),
            async |agent| hold_session(agent, folder, prompts, &messages).await,
        )
        .await;
    if let Err(error) = ended
        && !agent_client_protocol::is_incoming_transport_closed(&error)
    {
        let _ = messages.send(Message::Failed(error));
    }
}

async fn hold_session(
    agent: ConnectionTo<Agent>,
    folder: PathBuf,
    mut prompts: UnboundedReceiver<String>,
    messages: &UnboundedSender<Message>,
) -> Result<(), Error> {
    let us = Implementation::new("pushloop", env!("CARGO_PKG_VERSION"));
    let hello = InitializeRequest::new(ProtocolVersion::V1).client_info(us);
    let about = agent.send_request(hello).block_task().await?;
    let session = agent.send_request(NewSessionRequest::new(folder));
    let session = session.block_task().await?.session_id;
    pass_on(messages, Message::Ready(about.agent_info))?;
    while let Some(text) = prompts.recv().await {
        let round = agent.send_request(PromptRequest::new(session.clone(), vec![text.into()]));
        pass_on(messages, Message::Stopped(round.block_task().await?))?;
    }
    Ok(())
}

fn pass_on(messages: &UnboundedSender<Message>, message: Message) -> Result<(), Error> {
    messages.send(message).map_err(|_| Error::internal_error())
}

fn outgoing(pipe: pipe::Sender) -> impl Sink<String, Error = io::Error> {
    sink::unfold(pipe, async |mut pipe, line: String| {
        // A pipe breaks when the agent ends, and the end of its output says so better.
        let _ = pipe.write_all(format!("{line}\n").as_bytes()).await;
        Ok(pipe)
    })
}

/// Passes over the banners and warnings that launchers print.
fn incoming(pipe: pipe::Receiver) -> impl Stream<Item = io::Result<String>> {
    stream::unfold(BufReader::new(pipe), async |mut pipe| {
        loop {
            let mut line = Vec::new();
            let mut limited = (&mut pipe).take(LINE_BYTES_MAX);
            if limited.read_until(b'\n', &mut line).await.ok()? == 0 {
                return None;
            }
            let line = String::from_utf8_lossy(line.trim_ascii());
            if line.starts_with('{') {
                return Some((Ok(line.into_owned()), pipe));
            }
        }
    })
}
