use serde_json::{Value, json};

use super::Decoder;
use crate::fake_server::{assistant, delta, finish, request};
use crate::{Error, Flaw, Reply, Request, reply};

/// Feeds one byte at a time, so every test also splits lines and characters.
fn decode_for(request: &Request, body: &str) -> Result<Reply, Error> {
    let mut decoder = Decoder::default();
    for byte in body.bytes() {
        decoder.feed(&[byte])?;
    }
    Ok(reply::finish(decoder.finish()?, request))
}

fn decode(body: &str) -> Result<Reply, Error> {
    decode_for(&request(), body)
}

fn fragment(index: Option<u64>, id: Option<&str>, name: Option<&str>, arguments: &str) -> String {
    let function = json!({ "name": name, "arguments": arguments });
    delta(json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] }))
}

fn run(arguments: &str) -> String {
    fragment(Some(0), None, Some("run"), arguments)
}

#[track_caller]
fn check(events: &[String], want_arguments: Value, want_flaw: Option<Flaw>) {
    let reply = decode(&(events.concat() + "data: [DONE]\n\n")).unwrap();
    let arguments: Value = reply.calls.into_iter().map(|call| call.arguments).collect();
    assert_eq!((arguments, reply.flaw), (want_arguments, want_flaw));
}

#[test]
fn fragments_find_their_call() {
    let both = || json!([{ "a": 1 }, { "b": 2 }]);
    let interleaved = [
        fragment(Some(0), Some("x"), Some("run"), r#"{"a""#),
        fragment(Some(1), Some("y"), Some("run"), r#"{"b""#),
        fragment(Some(0), None, None, ":1}"),
        fragment(Some(1), Some("y"), Some("run"), ":2}"),
    ];
    check(&interleaved, both(), None);
    let no_index = [
        fragment(None, Some("x"), Some("run"), r#"{"a":1}"#),
        fragment(None, Some("y"), Some("run"), ""),
        fragment(None, None, None, r#"{"b":2}"#),
    ];
    check(&no_index, both(), None);
    check(&[run(r#"{"a":1}"#), run(r#"{"b":2}"#)], both(), None);
}

#[test]
fn arguments_are_always_an_object() {
    check(&[run("")], json!([{}]), None);
    check(&[run(r#""{\"a\":1}""#)], json!([{ "a": 1 }]), None);
    let tool = "run".to_owned();
    let broken = Some(Flaw::BrokenArguments { tool });
    check(&[run("[1]")], json!([]), broken.clone());
    let submit = fragment(Some(1), None, Some("submit"), "{}");
    check(&[run("{}"), run("{oops"), submit], json!([{}]), broken);
}

#[test]
fn a_cut_keeps_only_the_calls_before_it() {
    let unstarted = fragment(Some(1), None, Some("submit"), "");
    let events = [run(r#"{"a":1}"#), unstarted, finish("length")];
    check(&events, json!([{ "a": 1 }]), Some(Flaw::CutOff));
}

#[test]
fn a_call_both_sent_and_written_runs_once() {
    let written = r#"<tool_call>{"name":"run","arguments":{"b":2,"a":1}}</tool_call>"#;
    let events = [
        delta(json!({ "content": written })),
        run(r#"{"a":1,"b":2}"#),
    ];
    check(&events, json!([{ "a": 1, "b": 2 }]), None);
}

#[test]
fn ids_are_unique_within_the_conversation() {
    let body = fragment(Some(0), Some("call_0"), Some("run"), "{}")
        + &fragment(Some(1), None, Some("verdict"), "{}")
        + &finish("tool_calls");
    let calls = decode(&body).unwrap().calls;
    assert!(calls[0].id == "call_0" && !calls[1].id.is_empty());

    let mut request = request();

    request.messages.push(assistant("", "", calls));
    assert_ne!(decode_for(&request, &body).unwrap().calls[0].id, "call_0");
}

#[test]
fn reasoning_is_kept_apart_under_any_name() {
    let body = delta(json!({ "reasoning": "一", "reasoning_content": "一" }))
        + ": keep-alive\r\n\r\nevent: message\r\n"
        + &delta(json!({ "reasoning": "二" }))
        + r#"{"message":{"thinking":"三"},"done":true}"#;
    let reply = decode(&body).unwrap();
    assert_eq!(reply.reasoning, "一二三");
    assert_eq!(reply.flaw, Some(Flaw::Empty));
}

#[test]
fn a_plain_document_may_span_lines_and_count_its_cache_apart() {
    let document = json!({
        "choices": [{ "message": { "content": [{ "type": "text", "text": "Hi" }] } }],
        "usage": { "prompt_tokens": 5, "completion_tokens": 1, "prompt_cache_hit_tokens": 900 },
    });
    let reply = decode(&format!("\n{document:#}\n")).unwrap();
    assert_eq!(reply.text, "Hi");
    assert_eq!(reply.usage.prompt_tokens, 905);
}

#[test]
fn a_stream_that_breaks_off_is_an_outage() {
    let start = delta(json!({ "content": "Hi" }));
    for body in [
        String::new(),
        start.clone(),
        start.clone() + "data: {\"choi",
        start.clone() + "data: {oops}\n\n" + &finish("stop"),
        start + r#"data: {"error":{"code":502,"message":"upstream"}}"#,
        "{\"message\":{\"content\":\"Hi\"},\"done\":false}\n{\"mess".to_owned(),
    ] {
        assert!(matches!(decode(&body), Err(Error::Outage(_))), "{body}");
    }
}

#[test]
fn an_error_or_a_stranger_under_200_is_a_failure() {
    let crashed = finish("error");
    for body in [
        r#"{"error":"runner crashed"}"#,
        &crashed,
        "{}",
        "<html>\n</html>",
    ] {
        assert!(matches!(decode(body), Err(Error::Failed(_))), "{body}");
    }
}
