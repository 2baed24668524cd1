//! An OpenAI-compatible server whose replies a test writes.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use crate::Server;

/// One request, as the server saw it.
#[derive(Clone, Debug)]
pub struct Asked {
    pub role: String,
    pub card: String,
    pub phase: String,
    pub authorization: String,
    pub raw: String,
    pub body: Value,
}

impl Asked {
    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    /// How many replies this attempt has had.
    pub fn round(&self) -> usize {
        let messages = self.messages().iter();
        messages.filter(|it| it["role"] == "assistant").count()
    }

    pub fn role_and_round(&self) -> (&str, usize) {
        (&self.role, self.round())
    }

    /// The first user message.
    pub fn opening(&self) -> String {
        text_of(&self.messages()[1])
    }

    /// The last message: mostly the result of the last call.
    pub fn last(&self) -> String {
        text_of(self.messages().last().unwrap())
    }

    pub fn tools(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().unwrap().iter();
        tools
            .map(|tool| tool["function"]["name"].as_str().unwrap())
            .collect()
    }
}

fn text_of(message: &Value) -> String {
    let content = &message["content"];
    content
        .as_str()
        .map_or_else(|| content.to_string(), str::to_owned)
}

#[derive(Clone, Debug)]
pub enum Say {
    /// A stream of these chunks.
    Chunks(Vec<Value>),
    /// One chunk of a stream, and no end.
    BreaksOff(Value),
    Status(u16, Value),
    After(Duration, Box<Say>),
    /// Never answers.
    Nothing,
}

impl Say {
    pub fn delta(delta: Value, finish_reason: &str) -> Say {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
        Say::Chunks(vec![json!({"choices": [choice]})])
    }

    pub fn with_usage(self, prompt_tokens: u64, completion_tokens: u64) -> Say {
        let Say::Chunks(mut chunks) = self else {
            panic!("only a stream has usage")
        };
        let usage = json!({"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens});
        chunks.push(json!({"choices": [], "usage": usage}));
        Say::Chunks(chunks)
    }
}

type Responder = Box<dyn FnMut(&Asked) -> Say + Send>;

struct Shared {
    respond: Mutex<Responder>,
    asked: Mutex<Vec<Asked>>,
    names: Mutex<Vec<String>>,
    in_flight: AtomicUsize,
}

pub struct FakeModel {
    server: Server,
    shared: Arc<Shared>,
}

impl FakeModel {
    pub fn start() -> FakeModel {
        FakeModel::start_on("127.0.0.1")
    }

    pub fn start_on(ip: &str) -> FakeModel {
        let shared = Arc::new(Shared {
            respond: Mutex::new(Box::new(|_| crate::give_up("the test wrote no reply"))),
            asked: Mutex::default(),
            names: Mutex::new(vec!["scripted".to_owned()]),
            in_flight: AtomicUsize::new(0),
        });
        let routes = Router::new()
            .route("/v1/models", get(models))
            .route("/v1/chat/completions", post(chat))
            .layer(DefaultBodyLimit::disable());
        FakeModel {
            server: Server::start_on(ip, routes.with_state(shared.clone())),
            shared,
        }
    }

    pub fn url(&self) -> String {
        self.server.url("/v1")
    }

    pub fn answer(&self, respond: impl FnMut(&Asked) -> Say + Send + 'static) {
        *self.shared.respond.lock().unwrap() = Box::new(respond);
    }

    pub fn offer(&self, names: &[&str]) {
        *self.shared.names.lock().unwrap() = names.iter().map(|&name| name.to_owned()).collect();
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.shared.asked.lock().unwrap().clone()
    }

    pub fn asked_by(&self, role: &str) -> Vec<Asked> {
        let asked = self.asked().into_iter();
        asked.filter(|asked| asked.role == role).collect()
    }

    /// Whether any request held this text.
    pub fn was_sent(&self, text: &str) -> bool {
        self.asked().iter().any(|asked| asked.raw.contains(text))
    }

    /// What the builder was shown after each of its steps.
    pub fn results(&self) -> Vec<String> {
        let asked = self.asked_by("builder");
        let later = asked.iter().filter(|asked| asked.round() > 0);
        later.map(Asked::last).collect()
    }

    /// Requests whose caller is still waiting.
    pub fn in_flight(&self) -> usize {
        self.shared.in_flight.load(Ordering::SeqCst)
    }
}

async fn models(State(shared): State<Arc<Shared>>) -> Json<Value> {
    let names = shared.names.lock().unwrap();
    Json(json!({"data": names.iter().map(|name| json!({"id": name})).collect::<Vec<_>>()}))
}

/// Dropped when the reply is sent, or when the caller hangs up.
struct InFlight(Arc<Shared>);

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.in_flight.fetch_sub(1, Ordering::SeqCst);
    }
}

async fn chat(State(shared): State<Arc<Shared>>, headers: HeaderMap, raw: String) -> Response {
    let header = |name: &str| {
        let value = headers.get(name);
        value.map_or("", |it| it.to_str().unwrap()).to_owned()
    };
    let asked = Asked {
        role: header("x-pushloop-role"),
        card: header("x-pushloop-card"),
        phase: header("x-pushloop-phase"),
        authorization: header("authorization"),
        body: serde_json::from_str(&raw).unwrap(),
        raw,
    };
    shared.in_flight.fetch_add(1, Ordering::SeqCst);
    let _in_flight = InFlight(shared.clone());
    let mut say = (shared.respond.lock().unwrap())(&asked);
    shared.asked.lock().unwrap().push(asked);
    let stream = [("content-type", "text/event-stream")];
    let event = |chunk: &Value| format!("data: {chunk}\n\n");
    loop {
        match say {
            Say::Chunks(chunks) => {
                let events: String = chunks.iter().map(event).collect();
                return (stream, events + "data: [DONE]\n\n").into_response();
            }
            Say::BreaksOff(chunk) => return (stream, event(&chunk)).into_response(),
            Say::Status(code, body) => {
                return (StatusCode::from_u16(code).unwrap(), Json(body)).into_response();
            }
            Say::After(delay, then) => {
                tokio::time::sleep(delay).await;
                say = *then;
            }
            Say::Nothing => std::future::pending().await,
        }
    }
}
