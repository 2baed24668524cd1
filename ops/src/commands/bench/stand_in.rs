//! A model server that follows the script, and notes when it was asked and what it had cached.

use std::{
    future::IntoFuture,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use model::{Client, Message, Request};
use proto::Role;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::Mutex};

use super::{rig::Rig, script};

pub(super) enum Pace {
    Instant,
    Fixed(Duration),
    /// A real server reads each prompt, and so sets the time that a call takes.
    Real(Box<Client>),
}

#[derive(Clone)]
pub(super) struct Visit {
    pub(super) role: Role,
    pub(super) card: u64,
    pub(super) step: usize,
    pub(super) started: Instant,
    pub(super) answered: Instant,
    pub(super) bytes: usize,
    /// Of those, how many at the start were the same as in the request before.
    pub(super) repeated: usize,
}

/// Behind one lock, since a local server answers one call at a time.
struct Server {
    pace: Pace,
    last_request: String,
    visits: Vec<Visit>,
}

pub(super) struct StandIn {
    server: Arc<Mutex<Server>>,
}

impl StandIn {
    pub(super) async fn instant(rig: &Rig) -> Result<StandIn> {
        StandIn::start(rig, Pace::Instant, "").await
    }

    /// Points the project at it, and sets these keys too.
    pub(super) async fn start(rig: &Rig, pace: Pace, keys: &str) -> Result<StandIn> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let mut config = format!("model.url = 'http://{}/v1'\n", listener.local_addr()?);
        if let Pace::Real(client) = &pace {
            config += &format!("model.context_tokens = {}\n", client.context_tokens());
        }
        let server = Arc::new(Mutex::new(Server {
            pace,
            last_request: String::new(),
            visits: Vec::new(),
        }));
        let models = async || Json(json!({"data": [{"id": "stand-in"}]}));
        let routes = Router::new()
            .route("/v1/models", get(models))
            .route("/v1/chat/completions", post(chat))
            .with_state(server.clone());
        tokio::spawn(axum::serve(listener, routes).into_future());
        rig.configure(&(config + keys))?;
        Ok(StandIn { server })
    }

    /// In the order in which they were answered.
    pub(super) async fn visits(&self) -> Vec<Visit> {
        self.server.lock().await.visits.clone()
    }
}

async fn chat(State(server): State<Arc<Mutex<Server>>>, head: HeaderMap, body: String) -> Response {
    match server.lock().await.answer(&head, body).await {
        Ok(stream) => ([("content-type", "text/event-stream")], stream).into_response(),
        // Taken for a mistake in the setup, which ends the bench with these words.
        Err(error) => (StatusCode::UNAUTHORIZED, format!("{error:#}")).into_response(),
    }
}

impl Server {
    async fn answer(&mut self, head: &HeaderMap, body: String) -> Result<String> {
        let started = Instant::now();
        let label = |name| head.get(name).and_then(|value| value.to_str().ok());
        let role = label("x-pushloop-role").and_then(Role::from_name);
        let role = role.context("no role")?;
        let request: Value = serde_json::from_str(&body)?;
        let messages = request["messages"].as_array().context("no messages")?;
        let step = messages
            .iter()
            .filter(|it| it["role"] == "assistant")
            .count();
        let opening = request["messages"][1]["content"].as_str();
        let (tool, arguments) = script::next_call(role, step, opening.unwrap_or_default())?;
        match &self.pace {
            Pace::Instant => {}
            Pace::Fixed(time) => tokio::time::sleep(*time).await,
            Pace::Real(client) => drop(client.ask(&as_text(&request["tools"], messages)).await?),
        }
        let pairs = body.bytes().zip(self.last_request.bytes());
        self.visits.push(Visit {
            role,
            card: label("x-pushloop-card").context("no card")?.parse()?,
            step,
            started,
            answered: Instant::now(),
            bytes: body.len(),
            repeated: pairs.take_while(|(new, old)| new == old).count(),
        });
        self.last_request = body;
        let function = json!({"name": tool, "arguments": arguments.to_string()});
        let call = json!({"index": 0, "id": format!("call_{step}"), "function": function});
        let choice = json!({"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"});
        Ok(format!(
            "data: {}\n\ndata: [DONE]\n\n",
            json!({"choices": [choice]})
        ))
    }
}

/// The prompt as one message, which any model can read and which still only grows.
fn as_text(tools: &Value, messages: &[Value]) -> Request {
    let parts = [tools].into_iter().chain(messages);
    let message = Message::User {
        text: parts.map(|part| format!("{part}\n")).collect(),
        images: Vec::new(),
    };
    Request {
        messages: vec![message],
        ..Request::default()
    }
}
