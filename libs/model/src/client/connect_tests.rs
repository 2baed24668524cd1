use axum::body::Body;
use axum::http::Response;
use tokio::net::TcpSocket;

use crate::fake_server::{FakeServer, answer, request};
use crate::recordings::{recorded, recorded_body};
use crate::{Client, Error, Settings};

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

async fn connect(
    server: &FakeServer,
    name: Option<&str>,
    context: Option<u32>,
) -> Result<Client, Error> {
    Client::connect(Settings {
        name: name.map(str::to_owned),
        context_tokens: context,
        ..server.settings.clone()
    })
    .await
}

#[track_caller]
fn assert_setup<T: std::fmt::Debug>(result: Result<T, Error>, phrases: &[&str]) {
    let Err(Error::Setup(message)) = result else {
        panic!("{result:?}");
    };
    assert!(
        phrases.iter().all(|phrase| message.contains(phrase)),
        "{message}"
    );
}

#[tokio::test]
async fn ollama_is_asked_on_its_native_route() {
    let server = FakeServer::start(ollama).await;
    let client = connect(&server, Some("smol"), Some(2048)).await.unwrap();
    assert_eq!(
        (client.context_tokens(), client.max_output_tokens()),
        (2048, 512)
    );
    assert!(!client.can_see());
    assert_eq!(client.ask(&request()).await.unwrap().calls.len(), 1);
    let paths: Vec<String> = server.seen().into_iter().map(|seen| seen.path).collect();
    assert_eq!(
        paths,
        ["/v1/models", "/api/version", "/api/show", "/api/chat"]
    );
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
    let shown = shown
        .replace("8192", "262144")
        .replace("\"tools\"", "\"vision\"");
    let server = FakeServer::start(move |path| match path {
        "/api/show" => Some(answer(200, shown.clone())),
        _ => ollama(path),
    });
    let client = connect(&server.await, Some("smol"), None).await.unwrap();
    assert_eq!((client.context_tokens(), client.can_see()), (32_768, true));
}

#[tokio::test]
async fn a_missing_or_unknown_name_lists_the_models() {
    let server = FakeServer::start(|path| match path {
        "/api/show" => Some(recorded("ollama-native-unknown-model")),
        _ => ollama(path),
    })
    .await;
    let listed = "smol:latest, smol-plain:latest";
    assert_setup(
        connect(&server, None, None).await,
        &["`model.name`", listed],
    );
    assert_setup(
        connect(&server, Some("big"), None).await,
        &["ollama pull big", listed],
    );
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
    let server = FakeServer::start(move |path| match path {
        "/props" => Some(answer(200, props.clone())),
        _ => llama(path),
    });
    let client = server.await.client().await;
    assert_setup(client.ask(&request()).await, &["--chat-template-file"]);
}

#[tokio::test]
async fn a_server_without_a_list_needs_a_name_and_gets_the_defaults() {
    let mut server = FakeServer::start(|_| None).await;
    assert_setup(connect(&server, None, None).await, &["`model.name`"]);
    let client = connect(&server, Some("hosted"), None).await.unwrap();
    assert_eq!(
        (client.context_tokens(), client.max_output_tokens()),
        (32_768, 8192)
    );

    server.settings.max_output_tokens = Some(50_000);
    server.settings.vision = Some(true);
    let client = connect(&server, Some("hosted"), None).await.unwrap();
    assert_eq!(
        (client.max_output_tokens(), client.can_see()),
        (16_384, true)
    );
}

#[tokio::test]
async fn a_version_route_alone_does_not_make_a_server_ollama() {
    let mut server = FakeServer::start(|path| match path {
        "/api/version" => ollama(path),
        _ => llama(path),
    })
    .await;
    server.settings.url = server.settings.url.replace("/v1", "/");
    assert!(server.client().await.ask(&request()).await.is_ok());
}

#[tokio::test]
async fn a_loading_or_absent_server_is_an_outage() {
    let mut server = FakeServer::start(|_| Some(recorded("llama-loading-health"))).await;
    assert!(matches!(
        connect(&server, None, None).await,
        Err(Error::Outage(_))
    ));

    let not_listening = TcpSocket::new_v4().unwrap();
    not_listening.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    server.settings.url = format!("http://{}", not_listening.local_addr().unwrap());
    assert!(matches!(
        connect(&server, None, None).await,
        Err(Error::Outage(_))
    ));

    server.settings.url = "localhost:1".to_owned();
    assert_setup(connect(&server, None, None).await, &["`model.url`"]);
}

#[tokio::test]
async fn the_key_is_sent_but_never_shown() {
    let mut server = FakeServer::start(|_| Some(answer(401, "bad key\nsk-made-up"))).await;
    server.settings.api_key = Some("sk-made-up".to_owned());
    assert_setup(
        connect(&server, None, None).await,
        &["api_key_secret", "bad key ***"],
    );
    assert_eq!(
        server.seen()[0].headers["authorization"],
        "Bearer sk-made-up"
    );

    let mut server = FakeServer::start(llama).await;
    server.settings.api_key = Some("sk-made-up".to_owned());
    assert!(!format!("{:?}", server.client().await).contains("sk-made-up"));
}

#[tokio::test]
async fn a_model_is_small_only_where_its_server_counts_it_so() {
    for (count, is_small) in [("3075098624", true), ("8190735360", false)] {
        let sized = move |case| answer(200, recorded_body(case).1.replace("134515008", count));
        let on_ollama = FakeServer::start(move |path| match path {
            "/api/show" => Some(sized("ollama-api-show")),
            _ => ollama(path),
        });
        let on_llama = FakeServer::start(move |path| match path {
            "/v1/models" => Some(sized("llama-models")),
            _ => llama(path),
        });
        for server in [on_ollama.await, on_llama.await] {
            let client = connect(&server, Some("smol"), None).await.unwrap();
            assert_eq!(client.is_small(), is_small);
        }
    }
    let unknown = FakeServer::minimal(|| answer(200, "")).await;
    assert!(!unknown.client().await.is_small());
}
