//! Telegram's Bot API, with its real limits.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::{Value, json};

use crate::Server;

pub const BOT_TOKEN: &str = "7000000001:AAH-not-a-real-token";
pub const OWNER_ID: i64 = 5_000_000_001;

#[derive(Clone, Copy)]
pub enum Fault {
    BadGateway,
    /// A 429, which holds for this many seconds.
    Flood(u64),
    /// A 200 without a message id, though nothing arrives.
    NoReceipt,
}

#[derive(Default)]
pub struct Chat {
    /// The texts that arrived.
    pub messages: Vec<String>,
    /// What the next sends meet.
    pub faults: VecDeque<Fault>,
    pub sends: usize,
    /// Sends that came before a 429's pause was over.
    pub early_sends: usize,
    pub polls: usize,
    /// Updates that no offset has confirmed.
    pub updates: Vec<Value>,
    flooded_until: Option<Instant>,
}

pub struct FakeTelegram {
    server: Server,
    chat: Arc<Mutex<Chat>>,
}

impl FakeTelegram {
    pub fn start() -> FakeTelegram {
        let chat = Arc::<Mutex<Chat>>::default();
        let routes = Router::new().route("/{bot}/{method}", post(call));
        FakeTelegram {
            server: Server::start(routes.with_state(chat.clone())),
            chat,
        }
    }

    pub fn url(&self) -> String {
        self.server.url("")
    }

    pub fn chat(&self) -> MutexGuard<'_, Chat> {
        self.chat.lock().unwrap()
    }

    /// Someone writes in the owner's chat. The same `id` is the same message again.
    pub fn write(&self, id: i64, from: i64, text: &str) {
        let from = json!({"id": from, "is_bot": false, "first_name": "A sender"});
        let message =
            json!({"message_id": id, "chat": {"id": OWNER_ID}, "from": from, "text": text});
        self.chat()
            .updates
            .push(json!({"update_id": id, "message": message}));
    }
}

fn ok(result: Value) -> Response {
    Json(json!({"ok": true, "result": result})).into_response()
}

fn refuse(code: u16, description: &str, parameters: Value) -> Response {
    let body = json!({"ok": false, "error_code": code, "description": description, "parameters": parameters});
    (StatusCode::from_u16(code).unwrap(), Json(body)).into_response()
}

async fn call(
    State(chat): State<Arc<Mutex<Chat>>>,
    Path((bot, method)): Path<(String, String)>,
    Json(body): Json<Value>,
) -> Response {
    match method.as_str() {
        _ if bot != format!("bot{BOT_TOKEN}") => refuse(401, "Unauthorized", json!({})),
        "getMe" => ok(json!({"username": "test_bot"})),
        "setMessageReaction" => ok(json!(true)),
        "sendMessage" => send(&mut chat.lock().unwrap(), &body),
        "getUpdates" => updates(&chat, &body).await,
        _ => refuse(404, "Not Found", json!({})),
    }
}

fn send(chat: &mut Chat, body: &Value) -> Response {
    let flood = |seconds| refuse(429, "Too Many Requests", json!({"retry_after": seconds}));
    chat.sends += 1;
    if chat
        .flooded_until
        .is_some_and(|until| Instant::now() < until)
    {
        chat.early_sends += 1;
        return flood(1);
    }
    let text = body["text"].as_str().unwrap_or_default();
    let problem = match chat.faults.pop_front() {
        Some(Fault::BadGateway) => {
            return (StatusCode::BAD_GATEWAY, "<h1>502</h1>").into_response();
        }
        Some(Fault::NoReceipt) => return ok(json!({})),
        Some(Fault::Flood(seconds)) => {
            chat.flooded_until = Some(Instant::now() + Duration::from_secs(seconds));
            return flood(seconds);
        }
        None if body["chat_id"] != OWNER_ID => "chat not found",
        None if text.trim().is_empty() => "message text is empty",
        None if text.encode_utf16().count() > 4096 => "message is too long",
        None if body["parse_mode"].is_string() && text.contains(['<', '*', '_']) => {
            "can't parse entities"
        }
        None => {
            chat.messages.push(text.to_owned());
            return ok(json!({"message_id": chat.messages.len()}));
        }
    };
    refuse(400, &format!("Bad Request: {problem}"), json!({}))
}

async fn updates(chat: &Mutex<Chat>, body: &Value) -> Response {
    let deadline = Instant::now() + Duration::from_secs(body["timeout"].as_u64().unwrap_or(0));
    {
        let mut chat = chat.lock().unwrap();
        chat.polls += 1;
        chat.updates
            .retain(|update| update["update_id"].as_i64() >= body["offset"].as_i64());
    }
    loop {
        let updates = chat.lock().unwrap().updates.clone();
        if !updates.is_empty() || Instant::now() >= deadline {
            return ok(updates.into());
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
