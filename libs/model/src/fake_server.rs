//! A loopback server for tests. It ends with the test's runtime.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Response, Uri};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{Call, Client, Message, Request, Settings, ToolSpec};

#[derive(Clone)]
pub(crate) struct Seen {
    pub(crate) path: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: String,
}

pub(crate) struct FakeServer {
    pub(crate) settings: Settings,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl FakeServer {
    /// Answers 404 wherever `route` gives `None`.
    pub(crate) async fn start(
        route: impl Fn(&str) -> Option<Response<Body>> + Send + Sync + 'static,
    ) -> Self {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let (log, route) = (Arc::clone(&seen), Arc::new(route));
        let handler = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let path = uri.path().to_owned();
            let response = route(&path).unwrap_or_else(|| answer(404, "not found"));
            log.lock().unwrap().push(Seen {
                path,
                headers,
                body,
            });
            response
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(handler)).into_future());
        let settings = Settings {
            url,
            ..Settings::default()
        };
        Self { settings, seen }
    }

    /// A server with nothing but a model list and a chat route.
    pub(crate) async fn minimal(chat: impl Fn() -> Response<Body> + Send + Sync + 'static) -> Self {
        Self::start(move |path| match path {
            "/v1/models" => Some(answer(200, r#"{"data":[{"id":"relay"}]}"#)),
            "/v1/chat/completions" => Some(chat()),
            _ => None,
        })
        .await
    }

    pub(crate) async fn client(&self) -> Client {
        Client::connect(self.settings.clone()).await.unwrap()
    }

    pub(crate) fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

pub(crate) fn answer(status: u16, body: impl Into<Body>) -> Response<Body> {
    let response = Response::builder().status(status);
    response.body(body.into()).unwrap()
}

fn event(choice: Value) -> String {
    format!("data: {}\n\n", json!({ "choices": [choice] }))
}

pub(crate) fn delta(delta: Value) -> String {
    event(json!({ "delta": delta }))
}

pub(crate) fn finish(reason: &str) -> String {
    event(json!({ "finish_reason": reason }))
}

pub(crate) fn assistant(text: &str, reasoning: &str, calls: Vec<Call>) -> Message {
    Message::Assistant {
        text: text.to_owned(),
        reasoning: reasoning.to_owned(),
        calls,
        opaque: String::new(),
    }
}

pub(crate) fn request() -> Request {
    let tool = |name: &str, properties: Value| ToolSpec {
        name: name.to_owned(),
        description: String::new(),
        parameters: json!({ "type": "object", "properties": properties }),
    };
    let run = json!({ "command": { "type": "string" }, "seconds": { "type": "integer" } });
    let verdict = json!({ "accept": { "type": "boolean" }, "findings": { "type": "array" } });
    Request {
        messages: vec![Message::user("Go.")],
        tools: vec![tool("run", run), tool("verdict", verdict)],
        ..Request::default()
    }
}
