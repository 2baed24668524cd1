use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::sync::mpsc;

use crate::fake_server::{FakeServer, answer, delta, finish, request};
use crate::{Error, Flaw, Reply, estimate_tokens};

/// Sends `opening`, then `repeated` for ever, or nothing more if that is empty.
fn endless(opening: String, repeated: String) -> Body {
    let rest = if repeated.is_empty() {
        stream::pending().boxed()
    } else {
        stream::repeat(repeated).boxed()
    };
    Body::from_stream(stream::iter([opening]).chain(rest).map(Ok::<_, Infallible>))
}

async fn ask_endless(
    opening: String,
    repeated: String,
    patience: Duration,
) -> Result<Reply, Error> {
    let chat = move || answer(200, endless(opening.clone(), repeated.clone()));
    let mut server = FakeServer::minimal(chat).await;
    server.settings.silence_timeout = patience;
    server.client().await.ask(&request()).await
}

const BRIEF: Duration = Duration::from_millis(500);
const LONG: Duration = Duration::from_secs(600);

#[tokio::test]
async fn a_minimal_server_gets_labels_and_its_usage_is_estimated() {
    let events = delta(json!({ "content": "Hello there." })) + &finish("stop");
    let server = FakeServer::minimal(move || answer(200, events.clone())).await;
    let mut request = request();
    request.labels.role = "builder".to_owned();
    request.labels.card = "7".to_owned();
    let usage = server.client().await.ask(&request).await.unwrap().usage;
    assert!(usage.estimated && usage.completion_tokens > 0);
    let estimate = estimate_tokens(&request.messages, &request.tools);
    assert_eq!(usage.prompt_tokens, estimate);

    let seen = server.seen().pop().unwrap();
    assert_eq!(seen.headers["x-pushloop-role"], "builder");
    assert_eq!(seen.headers["x-pushloop-card"], "7");
    assert!(!seen.headers.contains_key("x-pushloop-phase"));
    assert!(seen.body.contains(r#""model":"relay""#));
}

#[tokio::test]
async fn a_reply_that_never_ends_is_cut_off() {
    let words = delta(json!({ "content": "é".repeat(1001) }));
    let reply = ask_endless(String::new(), words, LONG).await.unwrap();
    assert_eq!(reply.flaw, Some(Flaw::CutOff));
    assert!((300_000..400_000).contains(&reply.text.len()));

    let one_line = ask_endless("data: ".to_owned(), "x".repeat(65_536), LONG).await;
    assert_eq!(one_line.unwrap().flaw, Some(Flaw::CutOff));
}

#[tokio::test]
async fn silence_ends_a_call_with_or_without_keep_alives() {
    for keep_alive in [String::new(), ": wait\n\n".to_owned(), delta(json!({}))] {
        let unbegun = ask_endless(String::new(), keep_alive.clone(), BRIEF).await;
        assert!(matches!(unbegun, Err(Error::Silent(_))), "{unbegun:?}");

        let result = ask_endless(delta(json!({ "content": "Hm" })), keep_alive, BRIEF).await;
        let Err(Error::BrokeOff(message)) = result else {
            panic!("{result:?}");
        };
        assert!(message.contains("`model.timeout`"), "{message}");
    }
}

#[tokio::test]
async fn a_finished_reply_does_not_depend_on_the_connection_closing() {
    let finished = delta(json!({ "content": "Hi" })) + &finish("stop");
    for (opening, patience) in [
        (finished.clone() + "data: [DONE]\n", LONG),
        (finished, BRIEF),
    ] {
        let reply = ask_endless(opening, String::new(), patience).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.flaw), ("Hi", None));
    }
}

#[tokio::test]
async fn dropping_the_call_hangs_up() {
    let (bodies, mut opened) = mpsc::unbounded_channel();
    let server = FakeServer::minimal(move || {
        let (sender, mut chunks) = mpsc::channel::<Result<String, Infallible>>(1);
        bodies.send(sender).unwrap();
        let chunks = stream::poll_fn(move |context| chunks.poll_recv(context));
        answer(200, Body::from_stream(chunks))
    });
    let (client, request) = (server.await.client().await, request());
    let body = tokio::select! {
        result = client.ask(&request) => panic!("{result:?}"),
        body = opened.recv() => body.unwrap(),
    };
    let hung_up = tokio::time::timeout(Duration::from_secs(30), body.closed());
    assert!(hung_up.await.is_ok());
}

#[tokio::test]
async fn endless_thinking_is_cut_short_in_either_form() {
    let content = |text| delta(json!({ "content": text }));
    let reasoning = delta(json!({ "reasoning_content": "Wait. " }));
    for (opening, repeated) in [
        (delta(json!({})), reasoning),
        (content("<think>"), content("Wait. ")),
    ] {
        let chat = move || answer(200, endless(opening.clone(), repeated.clone()));
        let mut server = FakeServer::minimal(chat).await;
        server.settings.max_thinking_tokens = Some(100);
        let reply = server.client().await.ask(&request()).await.unwrap();
        assert_eq!(reply.flaw, Some(Flaw::Overthought));
    }
}
