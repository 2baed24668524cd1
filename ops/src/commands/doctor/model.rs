//! Tries a model as a role would use it.

use anyhow::{Context, Result, ensure};
use model::{Labels, Message, Request, Shape};
use project::{ModelConfig, Project};
use tools::Parameter;

use super::found::Found;
use crate::preflight;

/// The instructions, the tools and a card need about this much.
const CONTEXT_TOKENS_MIN: u32 = 4_096;
/// Only that it is answered matters.
const SHORT_REPLY_TOKENS: u32 = 64;

pub(super) async fn examine(project: &Project, config: &ModelConfig, roles: &str) -> Result<Found> {
    let client = preflight::model(project, config).await?;
    let (name, tokens) = (client.name(), client.context_tokens());
    ensure!(
        tokens >= CONTEXT_TOKENS_MIN,
        "{name} has a context of {tokens} tokens, too small for a card; raise it to 8192 or more"
    );
    if config.guided.unwrap_or(client.is_small()) {
        let works = format!("{roles}: {name} has a context of {tokens} tokens, and is guided");
        let Err(error) = two_calls(&client, false).await else {
            return Ok(Found::Good(works));
        };
        let mut plain = asking("Reply with the word done.");
        plain.sampling.max_tokens = Some(SHORT_REPLY_TOKENS);
        client.ask(&plain).await?;
        return Ok(Found::Lacking(format!(
            "{works}; it cannot do a card that needs tools: {error:#}"
        )));
    }
    two_calls(&client, true).await?;
    let works = format!("{roles}: {name} has a context of {tokens} tokens and makes tool calls");
    Ok(Found::Good(match client.is_context_assumed() {
        true => format!("{works}; the server gives no size, so set `context_tokens` if it differs"),
        false => works,
    }))
}

fn asking(text: &str) -> Request {
    Request {
        messages: vec![Message::user(text)],
        labels: Labels {
            role: "doctor".to_owned(),
            ..Labels::default()
        },
        ..Request::default()
    }
}

/// A server that cannot take back its own reply fails only on the second.
async fn two_calls(client: &model::Client, needs_call: bool) -> Result<()> {
    let mut request = asking("Call the tool read_file with the path README.md.");
    let path = [Parameter::Text("path")];
    request.tools = vec![tools::tool("read_file", "Read a text file.", &path)];
    if !needs_call {
        request.shape = Shape::Call { only: None };
    }
    let reply = client.ask(&request).await?;
    ensure!(
        !needs_call || !reply.calls.is_empty(),
        "{} (context {} tokens) made no tool call when asked for one; choose a model trained for \
         tool use and start llama-server with --jinja, or set `model.guided = true`",
        client.name(),
        client.context_tokens()
    );
    let results = reply.calls.iter().map(|call| Message::Tool {
        call_id: call.id.clone(),
        name: call.name.clone(),
        text: "# Notes\n\nReply with the word done.".to_owned(),
    });
    let results = Vec::from_iter(results);
    if results.is_empty() {
        return Ok(());
    }
    request.messages.push(Message::Assistant {
        text: reply.text,
        reasoning: reply.reasoning,
        calls: reply.calls,
        opaque: reply.opaque,
    });
    request.messages.extend(results);
    request.shape = Shape::Free;
    request.sampling.max_tokens = Some(SHORT_REPLY_TOKENS);
    let second = client.ask(&request).await;
    second.context("the first tool turn worked, and the second did not")?;
    Ok(())
}
