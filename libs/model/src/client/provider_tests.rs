//! Servers that could not be run here, from what their documentation and their users report.

use std::sync::Mutex;

use axum::body::Body;
use axum::http::Response;
use serde_json::{Value, json};

use crate::fake_server::{FakeServer, request};
use crate::recordings::recorded;
use crate::{Client, Error, Message, Request, Shape};

fn said(case: &str) -> Response<Body> {
    recorded(&format!("../providers/{case}"))
}

/// Gives these answers in order, and the last from then on.
async fn serving(cases: &[&'static str]) -> FakeServer {
    let cases = Mutex::new(cases.to_vec());
    let chat = move || {
        let mut cases = cases.lock().unwrap();
        said(if cases.len() > 1 {
            cases.remove(0)
        } else {
            cases[0]
        })
    };
    FakeServer::minimal(chat).await
}

fn bodies(server: &FakeServer) -> Vec<Value> {
    let seen = server.seen();
    let chats = seen.iter().filter(|it| it.path.ends_with("completions"));
    Vec::from_iter(chats.map(|it| serde_json::from_str(&it.body).unwrap()))
}

/// The request that follows the first reply.
async fn second_turn(client: &Client) -> Request {
    let mut request = request();
    let reply = client.ask(&request).await.unwrap();
    request.messages.push(Message::Assistant {
        text: reply.text,
        reasoning: reply.reasoning,
        calls: reply.calls,
        opaque: reply.opaque,
    });
    request
}

/// How the first reply is given back.
async fn echo_of(case: &'static str) -> Value {
    let server = serving(&[case]).await;
    let client = server.client().await;
    client.ask(&second_turn(&client).await).await.unwrap();
    bodies(&server)[1]["messages"][1].take()
}

#[tokio::test]
async fn a_reply_goes_back_as_it_came() {
    let gemini = echo_of("gemini-call").await;
    let signature = json!({ "google": { "thought_signature": "c2ln+bmVk==" } });
    assert_eq!(gemini["tool_calls"][0]["extra_content"], signature);

    let groq = echo_of("groq-call").await;
    assert_eq!(groq.get("reasoning_content"), None);
    assert_eq!(groq["reasoning"], "Look.");
    assert_eq!(echo_of("deepseek-call").await["reasoning_content"], "Look.");

    let details =
        json!([{ "type": "reasoning.text", "text": "Look.", "index": 0, "signature": "c2ln" }]);
    let openrouter = echo_of("openrouter-call").await;
    assert_eq!(openrouter["reasoning_details"], details);
}

#[tokio::test]
async fn a_refused_field_is_left_out_from_then_on() {
    for (refusal, field) in [
        ("groq-reasoning-content", "reasoning_content"),
        ("cerebras-reasoning-content", "reasoning_content"),
        ("mistral-reasoning-content", "reasoning_content"),
        ("gemini-seed", "seed"),
        ("deepseek-tool-choice", "tool_choice"),
    ] {
        let server = serving(&["deepseek-call", refusal, "groq-call"]).await;
        let client = server.client().await;
        let mut request = second_turn(&client).await;
        request.sampling.seed = Some(7);
        request.shape = Shape::Call { only: None };

        client.ask(&request).await.unwrap();
        client.ask(&request).await.unwrap();

        let sent = bodies(&server);
        let has_it = sent[1..].iter().map(|it| it.to_string().contains(field));
        assert_eq!(Vec::from_iter(has_it), [true, false, false], "{refusal}");
    }
}

#[tokio::test]
async fn errors_are_put_down_to_whoever_made_them() {
    let overflow = "Overflow { context_tokens: Some(4096) }";
    for (case, want) in [
        ("gemini-no-signature", "Failed(\"HTTP 400: Function call is"),
        ("groq-tool-use-failed", "Garbled"),
        ("lmstudio-overflow-keep", overflow),
        ("lmstudio-overflow-n-keep", overflow),
        ("lmstudio-overflow-stream", overflow),
        ("mlx-out-of-memory", "Overflow"),
    ] {
        let client = serving(&[case]).await.client().await;
        let error = format!("{:?}", client.ask(&request()).await.unwrap_err());
        assert!(error.starts_with(want), "{case}: {error}");
    }
}

#[tokio::test]
async fn a_refused_list_matters_only_when_no_model_is_named() {
    let mut server = FakeServer::start(|path| match path {
        "/v1/chat/completions" => Some(said("groq-call")),
        _ => Some(said("anthropic-models")),
    })
    .await;
    let unnamed = Client::connect(server.settings.clone()).await;
    assert!(matches!(unnamed, Err(Error::Setup(_))));
    server.settings.name = Some("hosted".to_owned());
    assert!(server.client().await.ask(&request()).await.is_ok());
}

#[tokio::test]
async fn lm_studios_context_is_what_it_loaded() {
    for (route, case, want) in [
        ("/api/v1/models", "lmstudio-v1-models", (4096, true)),
        ("/api/v0/models", "lmstudio-v0-models", (8192, false)),
    ] {
        let server = FakeServer::start(move |path| match path {
            "/v1/models" => Some(said("lmstudio-models")),
            _ if path == route => Some(said(case)),
            _ => Some(said("lmstudio-unknown-route")),
        });
        let client = server.await.client().await;
        assert_eq!((client.context_tokens(), client.can_see()), want);
        assert!(!client.is_context_assumed());
    }
}

#[tokio::test]
async fn mlx_lm_gives_no_context_size() {
    let server = FakeServer::start(|path| (path == "/v1/models").then(|| said("mlx-models")));
    assert!(server.await.client().await.is_context_assumed());
}
