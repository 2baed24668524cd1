//! Turns what the server sent into a reply that is safe to act on and to keep in the history.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::draft::{Draft, DraftCall, Ending};
use crate::written_call::Attempt;
use crate::{Call, Message, Request, estimate_text_tokens, estimate_tokens, markup};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub reasoning: String,
    /// Whole, distinct calls. With a flaw, these are the calls that came before it.
    pub calls: Vec<Call>,
    pub usage: Usage,
    pub flaw: Option<Flaw>,
    /// What the server wants back with this reply, such as a signature.
    pub opaque: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// The part of `prompt_tokens` that came from the server's cache, if it said.
    pub cached_tokens: Option<u64>,
    /// The server left out a count, and an estimate stands in.
    pub estimated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// The output limit ended the reply.
    CutOff,
    /// The thinking limit ended it.
    Overthought,
    /// A call could not be read. `tool` is empty if even its name could not.
    BrokenArguments { tool: String },
    /// Neither text nor a call. Ollama answers so when the model calls a tool it was not offered.
    Empty,
}

pub(crate) fn finish(mut draft: Draft, request: &Request) -> Reply {
    let usage = usage(&draft, request);
    let cut = draft.ending == Some(Ending::Cut);
    let content = markup::read(&as_call(&draft.text, request), &request.tools);

    let sent = draft.calls.iter().map(|it| (&*it.id, attempt(it, cut)));
    let written = content.attempts.into_iter().map(|attempt| ("", attempt));
    let (mut calls, broken_tool) = usable_calls(sent.chain(written));
    make_ids_unique(&mut calls, &request.messages);
    for sent in draft.calls.iter().filter(|sent| !sent.fields.is_empty()) {
        let Attempt { name, arguments } = attempt(sent, cut);
        let is_it = |call: &&Call| call.name == name && Some(&call.arguments) == arguments.as_ref();
        if let Some(call) = calls.iter().find(is_it) {
            let fields = draft.echo.calls.entry(call.id.clone());
            fields.or_insert_with(|| sent.fields.clone());
        }
    }

    let flaw = if cut {
        Some(Flaw::CutOff)
    } else if draft.ending == Some(Ending::Overthought) {
        Some(Flaw::Overthought)
    } else if let Some(tool) = broken_tool {
        Some(Flaw::BrokenArguments { tool })
    } else if calls.is_empty() && content.prose.is_empty() {
        Some(Flaw::Empty)
    } else {
        None
    };
    let reasoning = draft.reasoning + &content.reasoning;
    Reply {
        text: content.prose,
        opaque: draft.echo.write(!reasoning.is_empty()),
        reasoning,
        calls,
        usage,
        flaw,
    }
}

/// Held to one tool's schema, a model writes only the arguments.
fn as_call(text: &str, request: &Request) -> String {
    let arguments = serde_json::from_str::<Value>(text).ok();
    let arguments = arguments.filter(|it| it.is_object() && it.get("arguments").is_none());
    match (request.shape.only_tool(&request.tools), arguments) {
        (Some(tool), Some(arguments)) => {
            json!({ "name": tool.name, "arguments": arguments }).to_string()
        }
        _ => text.to_owned(),
    }
}

fn attempt(call: &DraftCall, cut: bool) -> Attempt {
    let arguments = match call.arguments.trim() {
        // No arguments are fine, unless the reply ended before they began.
        "" if !cut => "{}",
        text => text,
    };
    Attempt::from_json_text(&call.name, arguments)
}

/// Stops at the first broken call, since a later one (`submit`, say) may count on it.
fn usable_calls<'a>(
    attempts: impl Iterator<Item = (&'a str, Attempt)>,
) -> (Vec<Call>, Option<String>) {
    let mut calls: Vec<Call> = Vec::new();
    for (id, Attempt { name, arguments }) in attempts {
        let Some(arguments) = arguments else {
            return (calls, Some(name));
        };
        let same = |call: &Call| call.name == name && call.arguments == arguments;
        if !calls.iter().any(same) {
            let id = id.to_owned();
            calls.push(Call {
                id,
                name,
                arguments,
            });
        }
    }
    (calls, None)
}

fn make_ids_unique(calls: &mut [Call], history: &[Message]) {
    let earlier = history.iter().flat_map(Message::calls);
    let mut taken: HashSet<String> = earlier.map(|call| call.id.clone()).collect();
    for call in calls {
        while call.id.is_empty() || !taken.insert(call.id.clone()) {
            // Random, because a counter could repeat an id that was trimmed from the history.
            call.id = format!("c{:08x}", RandomState::new().hash_one(()) >> 32);
        }
    }
}

fn usage(draft: &Draft, request: &Request) -> Usage {
    let counts = draft.counts;
    let estimate_prompt = || estimate_tokens(&request.messages, &request.tools);
    let estimate_completion = || {
        let calls = draft.calls.iter().flat_map(|it| [&it.name, &it.arguments]);
        let texts = calls.chain([&draft.text, &draft.reasoning]);
        texts.map(|text| estimate_text_tokens(text)).sum()
    };
    Usage {
        prompt_tokens: counts.prompt_tokens.unwrap_or_else(estimate_prompt),
        completion_tokens: counts.completion_tokens.unwrap_or_else(estimate_completion),
        cached_tokens: counts.cached_tokens,
        estimated: counts.prompt_tokens.is_none() || counts.completion_tokens.is_none(),
    }
}
