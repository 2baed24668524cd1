use assert_matches::assert_matches;
use axum::body::Body;
use axum::http::Response;
use tokio::net::TcpSocket;

use crate::fake_server::{FakeServer, answer, request};
use crate::recordings::{recorded, recorded_body};
use crate::{Client, Error};

type Routes = fn(&str) -> Option<Response<Body>>;

fn ollama(path: &str) -> Option<Response<Body>> {
    Some(recorded(match path {
        "/v1/models" => "ollama-models",
        "/api/version" => "ollama-api-version",
        "/api/show" => "ollama-api-show",
        "/api/chat" => "ollama-native-tool-call-stream",
        _ => return None,
    }))
}

fn llama(path: &str) -> Option<Response<Body>> {
    Some(recorded(match path {
        "/v1/models" => "llama-models",
        "/props" => "llama-props",
        "/v1/chat/completions" => "llama-tool-call-stream",
        _ => return None,
    }))
}

/// A server like `others`, but for one route.
async fn but_for(others: Routes, route: &'static str, (status, body): (u16, String)) -> FakeServer {
    FakeServer::start(move |path| match path == route {
        true => Some(answer(status, body.clone())),
        false => others(path),
    })
    .await
}

async fn connect(
    server: &FakeServer,
    name: Option<&str>,
    context: Option<u32>,
) -> Result<Client, Error> {
    let mut settings = server.settings.clone();
    (settings.name, settings.context_tokens) = (name.map(str::to_owned), context);
    Client::connect(settings).await
}

fn limits(client: &Client) -> (u32, u32) {
    (client.context_tokens(), client.max_output_tokens())
}

#[track_caller]
fn assert_setup<T: std::fmt::Debug>(result: Result<T, Error>, phrases: &[&str]) {
    let Err(Error::Setup(message)) = result else {
        panic!("{result:?}");
    };
    let has_all = phrases.iter().all(|phrase| message.contains(phrase));
    assert!(has_all, "{message}");
}

#[tokio::test]
async fn ollama_is_asked_on_its_native_route() {
    let server = FakeServer::start(ollama).await;
    let client = connect(&server, Some("smol"), Some(2048)).await.unwrap();
    assert_eq!(limits(&client), (2048, 512));
    assert!(!client.can_see());
    assert_eq!(client.ask(&request()).await.unwrap().calls.len(), 1);
    let paths: Vec<String> = server.seen().into_iter().map(|seen| seen.path).collect();
    let want = ["/v1/models", "/api/version", "/api/show", "/api/chat"];
    assert_eq!(paths, want);
}

#[tokio::test]
async fn ollamas_context_is_capped_by_training_and_not_by_what_is_loaded() {
    for loaded in ["ollama-api-ps", "ollama-api-ps-unloaded"] {
        let route = move |path: &str| ollama(path).or_else(|| Some(recorded(loaded)));
        let server = FakeServer::start(route).await;
        for wanted in [None, Some(100_000)] {
            let client = connect(&server, Some("smol"), wanted).await.unwrap();
            assert_eq!(client.context_tokens(), 8192);
        }
    }
}

#[tokio::test]
async fn a_large_ollama_model_gets_the_default_context_and_may_see() {
    let (_, shown) = recorded_body("ollama-api-show");
    let shown = shown.replace("8192", "262144");
    let shown = shown.replace("\"tools\"", "\"vision\"");
    let server = but_for(ollama, "/api/show", (200, shown)).await;
    let client = connect(&server, Some("smol"), None).await.unwrap();
    assert_eq!((client.context_tokens(), client.can_see()), (32_768, true));
}

#[tokio::test]
async fn a_missing_or_unknown_name_lists_the_models() {
    let unknown = recorded_body("ollama-native-unknown-model");
    let server = but_for(ollama, "/api/show", unknown).await;
    let listed = "smol:latest, smol-plain:latest";
    let unnamed = connect(&server, None, None).await;
    assert_setup(unnamed, &["`model.name`", listed]);
    let absent = connect(&server, Some("big"), None).await;
    assert_setup(absent, &["ollama pull big", listed]);
}

#[tokio::test]
async fn llama_server_has_one_model_and_a_fixed_context() {
    let server = FakeServer::start(llama).await;
    assert_eq!(server.client().await.name(), "smol");
    for (wanted, real) in [(None, 4096), (Some(32_768), 4096), (Some(2048), 2048)] {
        let client = connect(&server, Some("any-name"), wanted).await.unwrap();
        assert_eq!(client.context_tokens(), real);
    }
}

#[tokio::test]
async fn a_template_that_would_drop_the_tools_is_refused() {
    let (_, props) = recorded_body("llama-props");
    let props = props.replace("\"supports_tools\":true", "\"supports_tools\":false");
    let server = but_for(llama, "/props", (200, props)).await;
    let client = server.client().await;
    assert_setup(client.ask(&request()).await, &["--chat-template-file"]);
}

#[tokio::test]
async fn a_server_without_a_list_needs_a_name_and_gets_the_defaults() {
    let mut server = FakeServer::start(|_| None).await;
    assert_setup(connect(&server, None, None).await, &["`model.name`"]);
    let client = connect(&server, Some("hosted"), None).await.unwrap();
    assert_eq!(limits(&client), (32_768, 8192));

    server.settings.max_output_tokens = Some(50_000);
    server.settings.vision = Some(true);
    let client = connect(&server, Some("hosted"), None).await.unwrap();
    assert_eq!(client.max_output_tokens(), 16_384);
    assert!(client.can_see());
}

#[tokio::test]
async fn a_version_route_alone_does_not_make_a_server_ollama() {
    let version = recorded_body("ollama-api-version");
    let mut server = but_for(llama, "/api/version", version).await;
    server.settings.url = server.settings.url.replace("/v1", "/");
    assert!(server.client().await.ask(&request()).await.is_ok());
}

#[tokio::test]
async fn a_loading_or_absent_server_is_an_outage() {
    let mut server = FakeServer::start(|_| Some(recorded("llama-loading-health"))).await;
    assert_matches!(connect(&server, None, None).await, Err(Error::Outage(_)));

    let not_listening = TcpSocket::new_v4().unwrap();
    not_listening.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    server.settings.url = format!("http://{}", not_listening.local_addr().unwrap());
    assert_matches!(connect(&server, None, None).await, Err(Error::Outage(_)));

    server.settings.url = "localhost:1".to_owned();
    assert_setup(connect(&server, None, None).await, &["`model.url`"]);
}

#[tokio::test]
async fn the_key_is_sent_but_never_shown() {
    let mut server = FakeServer::start(|_| Some(answer(401, "bad key\nsk-made-up"))).await;
    server.settings.api_key = Some("sk-made-up".to_owned());
    let refused = connect(&server, None, None).await;
    assert_setup(refused, &["api_key_secret", "bad key ***"]);
    let headers = server.seen().remove(0).headers;
    assert_eq!(headers["authorization"], "Bearer sk-made-up");

    let mut server = FakeServer::start(llama).await;
    server.settings.api_key = Some("sk-made-up".to_owned());
    assert!(!format!("{:?}", server.client().await).contains("sk-made-up"));
}

#[tokio::test]
async fn a_model_is_small_only_where_its_server_counts_it_so() {
    for (count, is_small) in [("3075098624", true), ("8190735360", false)] {
        let sized = |case| (200, recorded_body(case).1.replace("134515008", count));
        let on_ollama = but_for(ollama, "/api/show", sized("ollama-api-show"));
        let on_llama = but_for(llama, "/v1/models", sized("llama-models"));
        for server in [on_ollama.await, on_llama.await] {
            let client = connect(&server, Some("smol"), None).await.unwrap();
            assert_eq!(client.is_small(), is_small);
        }
    }
    let unknown = FakeServer::minimal(|| answer(200, "")).await;
    assert!(!unknown.client().await.is_small());
}
