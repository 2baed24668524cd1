//! Replays exchanges recorded from real servers through the whole client.

use std::collections::BTreeSet;
use std::fs;

use axum::body::Body;
use axum::http::Response;
use serde_json::{Value, json};

use crate::fake_server::{FakeServer, answer, assistant, request};
use crate::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/wire");

/// Each case with its `outcome`.
const CHATS: &[(&str, &str)] = &[
    ("llama-history-with-broken-arguments", "Garbled"),
    ("llama-json-schema", "text"),
    ("llama-json-schema-length", "text CutOff"),
    ("llama-json-schema-with-tools", "text"),
    ("llama-length", "text CutOff"),
    ("llama-length-inside-tool-call", "CutOff"),
    ("llama-length-inside-tool-call-stream", "CutOff"),
    ("llama-loading-chat", "Outage"),
    ("llama-loading-health", "Outage"),
    ("llama-malformed-invented-tool-response", "text"),
    ("llama-malformed-json-schema-loop", "text CutOff"),
    ("llama-malformed-repeated-calls", "create_card"),
    ("llama-malformed-tools-tag-as-text", "text CutOff"),
    ("llama-max-completion-tokens", "text CutOff"),
    ("llama-overflow", "Overflow Some(4096)"),
    ("llama-overflow-stream", "Overflow Some(4096)"),
    ("llama-prefix-cache-hit", "text CutOff"),
    ("llama-tool-call", "write_file"),
    ("llama-tool-call-stream", "write_file"),
    ("llama-tool-choice-none", "write_file"),
    ("llama-tool-choice-required", "text CutOff"),
    ("llama-tool-result-followup", "text"),
    ("llama-tools-unsupported", "text CutOff"),
    ("llama-unknown-model", "text"),
    ("ollama-history-with-broken-arguments", "Failed"),
    ("ollama-json-schema", "text"),
    ("ollama-json-schema-length", "text CutOff"),
    ("ollama-json-schema-with-tools", "text"),
    ("ollama-length", "text CutOff"),
    ("ollama-length-inside-tool-call", "CutOff"),
    ("ollama-length-inside-tool-call-stream", "CutOff"),
    ("ollama-loading-chat", "text CutOff"),
    ("ollama-malformed-invented-tool-response", "text"),
    ("ollama-malformed-swallowed-call", "Empty"),
    ("ollama-malformed-swallowed-call-stream", "Empty"),
    ("ollama-malformed-tools-tag-as-text", "text CutOff"),
    ("ollama-max-completion-tokens", "text"),
    ("ollama-native-length-inside-tool-call-stream", "CutOff"),
    ("ollama-native-length-stream", "text CutOff"),
    ("ollama-native-overflow-stream", "Overflow None"),
    ("ollama-native-tool-call-stream", "write_file"),
    ("ollama-native-unknown-model", "Setup"),
    ("ollama-native-window-filled-stream", "text CutOff"),
    ("ollama-overflow-history", "Truncated 32"),
    (
        "ollama-overflow-history-native-truncate-false",
        "Overflow None",
    ),
    ("ollama-overflow-history-rendered", "Empty"),
    ("ollama-overflow-native-truncate-false", "Overflow None"),
    ("ollama-overflow-single-message", "Truncated 4096"),
    ("ollama-overflow-v1-truncate-false-ignored", "Truncated 32"),
    ("ollama-prefix-cache-hit", "text CutOff"),
    ("ollama-tool-call", "write_file"),
    ("ollama-tool-call-stream", "write_file"),
    ("ollama-tool-choice-none", "write_file"),
    ("ollama-tool-choice-required", "text"),
    ("ollama-tool-result-followup", "text CutOff"),
    ("ollama-tools-unsupported", "Setup"),
    ("ollama-unknown-model", "Setup"),
];

/// Replayed by `connect_tests`, except the last three, which have tests below.
const OTHERS: &[&str] = &[
    "llama-models",
    "llama-props",
    "ollama-api-ps",
    "ollama-api-ps-unloaded",
    "ollama-api-show",
    "ollama-api-version",
    "ollama-models",
    "ollama-malformed-swallowed-call-raw-text",
    "llama-forced-call",
    "ollama-forced-call",
];

pub(crate) fn recorded_body(case: &str) -> (u16, String) {
    let http = fs::read_to_string(format!("{FOLDER}/{case}.response.http")).unwrap();
    let (head, body) = http.split_once("\n\n").unwrap();
    let status = head.split(' ').nth(1).unwrap().parse().unwrap();
    (status, body.to_owned())
}

pub(crate) fn recorded(case: &str) -> Response<Body> {
    let (status, body) = recorded_body(case);
    answer(status, body)
}

fn recorded_request(case: &str) -> Request {
    let text = fs::read_to_string(format!("{FOLDER}/{case}.request.json")).unwrap();
    let body = &serde_json::from_str::<Value>(&text).unwrap()["body"];
    let tool = |tool: &Value| serde_json::from_value(tool["function"].clone()).unwrap();
    Request {
        messages: each(&body["messages"], recorded_message),
        tools: each(&body["tools"], tool),
        ..Request::default()
    }
}

fn recorded_message(message: &Value) -> Message {
    let text = string(&message["content"]);
    match message["role"].as_str().unwrap() {
        "system" => Message::System(text),
        "user" => Message::user(text),
        "tool" => Message::Tool {
            call_id: string(&message["tool_call_id"]),
            name: String::new(),
            text,
        },
        _ => assistant(&text, "", each(&message["tool_calls"], recorded_call)),
    }
}

fn recorded_call(call: &Value) -> Call {
    let arguments = &call["function"]["arguments"];
    Call {
        id: string(&call["id"]),
        name: string(&call["function"]["name"]),
        arguments: serde_json::from_str(&string(arguments)).unwrap_or(arguments.clone()),
    }
}

fn each<T>(list: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    list.as_array().into_iter().flatten().map(read).collect()
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

async fn replay(case: &'static str) -> Result<Reply, Error> {
    let mut server = FakeServer::minimal(move || recorded(case)).await;
    server.settings.context_tokens = Some(4096);
    server.client().await.ask(&recorded_request(case)).await
}

fn outcome(result: &Result<Reply, Error>) -> String {
    match result {
        Ok(reply) => {
            let text = (!reply.text.is_empty()).then(|| "text".to_owned());
            let calls = reply.calls.iter().map(|call| call.name.clone());
            let flaw = reply.flaw.iter().map(|flaw| format!("{flaw:?}"));
            let parts: Vec<String> = text.into_iter().chain(calls).chain(flaw).collect();
            parts.join(" ")
        }
        Err(Error::Outage(_) | Error::Silent(_) | Error::BrokeOff(_)) => "Outage".to_owned(),
        Err(Error::Setup(_)) => "Setup".to_owned(),
        Err(Error::Garbled(_)) => "Garbled".to_owned(),
        Err(Error::Failed(_)) => "Failed".to_owned(),
        Err(Error::Overflow { context_tokens }) => format!("Overflow {context_tokens:?}"),
        Err(Error::Truncated { counted_tokens, .. }) => format!("Truncated {counted_tokens}"),
    }
}

#[test]
fn every_recording_is_listed() {
    let files = fs::read_dir(FOLDER).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let on_disk: BTreeSet<String> = names
        .filter_map(|name| Some(name.strip_suffix(".response.http")?.to_owned()))
        .collect();
    let listed = CHATS.iter().map(|(case, _)| case).chain(OTHERS);
    assert_eq!(on_disk, listed.map(|case| case.to_string()).collect());
}

#[tokio::test]
async fn every_chat_has_its_outcome_and_a_slightly_high_estimate() {
    for &(case, want) in CHATS {
        let result = replay(case).await;
        assert_eq!(outcome(&result), want, "{case}: {result:?}");
        let Ok(reply) = result else { continue };
        if want == "write_file" {
            let content = "def add(a, b):\n    return a + b\n";
            let arguments = json!({ "path": "calc.py", "content": content });
            assert_eq!(reply.calls[0].arguments, arguments, "{case}");
        }
        // In these two the server did not count what was sent.
        let miscounted = [
            "llama-tools-unsupported",
            "ollama-overflow-history-rendered",
        ];
        if !miscounted.contains(&case) {
            let (sent, real) = (recorded_request(case), reply.usage.prompt_tokens);
            let estimate = estimate_tokens(&sent.messages, &sent.tools);
            assert!(!reply.usage.estimated, "{case}");
            let is_fair = (real..=real * 3 / 2).contains(&estimate);
            assert!(is_fair, "{case}: {estimate} for {real}");
        }
    }
}

#[tokio::test]
async fn usage_is_read_from_both_dialects() {
    let usage = |prompt_tokens, completion_tokens, cached_tokens| Usage {
        prompt_tokens,
        completion_tokens,
        cached_tokens,
        estimated: false,
    };
    let llama = replay("llama-tool-call-stream").await.unwrap();
    assert_eq!(llama.usage, usage(403, 54, Some(402)));
    let ollama = replay("ollama-native-length-stream").await.unwrap();
    assert_eq!(ollama.usage, usage(14, 8, None));
    assert_eq!(ollama.text, "Once upon a time, there was a");
}

#[test]
fn a_tagged_call_to_an_unknown_tool_is_passed_on() {
    let (_, body) = recorded_body("ollama-malformed-swallowed-call-raw-text");
    let raw: Value = serde_json::from_str(&body).unwrap();
    let content = markup::read(&string(&raw["response"]), &request().tools);
    assert_eq!(content.attempts[0].name, "add");
    let arguments = json!({ "a": 10, "b": 20 });
    assert_eq!(content.attempts[0].arguments, Some(arguments));
}

#[tokio::test]
async fn a_reply_that_was_held_to_a_schema_is_a_call() {
    let mut request = recorded_request("llama-forced-call");
    request.shape = Shape::Call { only: None };
    for case in ["llama-forced-call", "ollama-forced-call"] {
        let server = FakeServer::minimal(move || recorded(case)).await;
        let reply = server.client().await.ask(&request).await.unwrap();
        assert_eq!(outcome(&Ok(reply)), "read_file", "{case}");
    }
}
