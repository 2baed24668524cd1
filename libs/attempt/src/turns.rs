//! Asking the board for turns at a model server.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use model::Request;
use project::ModelConfig;
use proto::{PromptPart, TurnRequest};
use url::{Host, Url};
use worker::ActiveClaim;

/// Returns when it is this claim's turn at the model's server.
pub async fn take_turn(
    claim: &ActiveClaim,
    model: &ModelConfig,
    request: Option<&Request>,
) -> Result<()> {
    let turn = TurnRequest {
        token: claim.token,
        server: server_name(model.url()),
        concurrency: model.concurrency(),
        prompt: request.map(|it| parts(model, it)).unwrap_or_default(),
    };
    let rpc = &claim.board;
    while !rpc.take_turn(turn.clone()).await?.granted {}
    Ok(())
}

/// One name for all the ways to write a server's address.
fn server_name(url: &str) -> String {
    let Ok(url) = Url::parse(url) else {
        return url.to_owned();
    };
    let is_here = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    let host = match is_here {
        true => "localhost",
        false => url.host_str().unwrap_or_default(),
    };
    format!("{host}:{}", url.port_or_known_default().unwrap_or(0))
}

/// The tools and then each message, as a server reads them.
fn parts(model: &ModelConfig, request: &Request) -> Vec<PromptPart> {
    let tools = serde_json::to_string(&request.tools).unwrap_or_default();
    let first = part((&model.name, &tools), tools.len());
    let messages = request.messages.iter();
    let messages = messages.map(|message| part(message, message.text_bytes()));
    [first].into_iter().chain(messages).collect()
}

fn part(value: impl Hash, bytes: usize) -> PromptPart {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    PromptPart {
        digest: hasher.finish(),
        bytes: bytes as u32,
    }
}

#[cfg(test)]
mod tests {
    use super::server_name;

    #[test]
    fn one_server_has_one_name_however_it_is_written() {
        let name = server_name("http://127.0.0.1:11434/v1");
        assert_eq!(server_name("http://localhost:11434"), name);
        assert_eq!(server_name("http://[::1]:11434/v1/"), name);
        assert_ne!(server_name("http://127.0.0.1:8080/v1"), name);
        assert_ne!(server_name("http://models.example:11434/v1"), name);
    }
}
