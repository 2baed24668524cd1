//! Gathers the events of either dialect into a reply as the server meant it, not yet judged.

use serde_json::Value;

use crate::echo::{Echo, Fields};
use crate::{Error, refusal};

/// Keeps a reply well inside one bus message.
pub(crate) const REPLY_BYTES_MAX: usize = 384_000;
/// Charged for each call, so that endless empty calls reach the limit too.
const CALL_BYTES: usize = 64;
const CALL_KEYS: [&str; 4] = ["index", "id", "type", "function"];

#[derive(Debug, Default)]
pub(crate) struct Draft {
    pub(crate) text: String,
    pub(crate) reasoning: String,
    pub(crate) calls: Vec<DraftCall>,
    pub(crate) echo: Echo,
    pub(crate) counts: Counts,
    /// How generation ended. Usage may still follow.
    pub(crate) ending: Option<Ending>,
    /// Nothing more needs reading.
    pub(crate) closed: bool,
    pub(crate) bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Whole,
    Cut,
    /// We stopped listening, because the model only thought.
    Overthought,
}

#[derive(Debug, Default)]
pub(crate) struct DraftCall {
    index: Option<u64>,
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) arguments: String,
    /// Whatever else the server put on the call.
    pub(crate) fields: Fields,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub(crate) prompt_tokens: Option<u64>,
    pub(crate) completion_tokens: Option<u64>,
    pub(crate) cached_tokens: Option<u64>,
}

impl Draft {
    pub(crate) fn absorb(&mut self, event: &Value) -> Result<(), Error> {
        if !event["error"].is_null() {
            return Err(refusal::from_event(&event["error"]));
        }
        self.counts.absorb(event);
        if let Some(done) = event["done"].as_bool() {
            self.absorb_message(&event["message"], false);
            if done {
                self.close(ending(string(&event["done_reason"])));
            }
            return Ok(());
        }

        let choice = &event["choices"][0];
        let reason = string(&choice["finish_reason"]);
        if reason == "error" {
            return Err(refusal::from_event(&choice["error"]));
        }
        let whole = choice["message"].is_object() && choice["delta"].is_null();
        self.absorb_message(&choice[if whole { "message" } else { "delta" }], !whole);
        if whole || !reason.is_empty() {
            self.end(ending(reason));
        }
        Ok(())
    }

    /// Ends the reply where it is.
    pub(crate) fn close(&mut self, ending: Ending) {
        self.end(ending);
        self.closed = true;
    }

    /// How much has been thought, while nothing else has been said.
    pub(crate) fn thinking_bytes(&self) -> usize {
        let text = self.text.trim_start();
        let is_thinking =
            text.is_empty() || (text.starts_with("<think") && !text.contains("</think"));
        match is_thinking && self.calls.is_empty() {
            true => self.reasoning.len() + text.len(),
            false => 0,
        }
    }

    fn end(&mut self, ending: Ending) {
        if self.ending != Some(Ending::Cut) {
            self.ending = Some(ending);
        }
    }

    fn absorb_message(&mut self, message: &Value, in_fragments: bool) {
        // Some servers fill two of these with the same text.
        let mut keys = ["reasoning_content", "reasoning", "thinking"].into_iter();
        if let Some(key) = keys.find(|key| !string(&message[key]).is_empty()) {
            let reasoning = self.admit(string(&message[key]));
            self.reasoning.push_str(reasoning);
            self.echo.reasoning_key = Some(key.to_owned());
        }
        for piece in items(&message["reasoning_details"]) {
            let size =
                ["text", "summary", "data", "signature"].map(|key| string(&piece[key]).len());
            self.charge(size.iter().sum::<usize>().max(1));
            self.echo.add_detail(piece);
        }

        let parts = items(&message["content"]).map(|part| &part["text"]);
        for text in parts.chain([&message["content"]]) {
            let text = self.admit(string(text));
            self.text.push_str(text);
        }
        for call in items(&message["tool_calls"]) {
            self.absorb_call(call, in_fragments);
        }
    }

    fn absorb_call(&mut self, call: &Value, in_fragments: bool) {
        if self.closed {
            return;
        }
        let mut fields = call.as_object().cloned().unwrap_or_default();
        fields.retain(|key, value| !CALL_KEYS.contains(&key.as_str()) && !value.is_null());
        self.charge(fields.values().map(|value| value.to_string().len()).sum());
        let fragment = DraftCall {
            fields,
            index: call["index"].as_u64(),
            id: self.admit(string(&call["id"])).to_owned(),
            name: self.admit(string(&call["function"]["name"])).to_owned(),
            arguments: match &call["function"]["arguments"] {
                Value::Null => String::new(),
                Value::String(text) => self.admit(text).to_owned(),
                object => self.admit(&object.to_string()).to_owned(),
            },
        };
        let mut calls = self.calls.iter_mut();
        let latest = calls.rfind(|call| call.shares_slot(&fragment));
        match latest {
            Some(call) if in_fragments && !call.is_followed_by(&fragment) => call.extend(fragment),
            _ => {
                self.calls.push(fragment);
                self.charge(CALL_BYTES);
            }
        }
    }

    /// The part of `text` that fits within the size limit.
    fn admit<'a>(&mut self, text: &'a str) -> &'a str {
        let room = REPLY_BYTES_MAX.saturating_sub(self.bytes);
        self.charge(text.len());
        &text[..text.floor_char_boundary(room)]
    }

    fn charge(&mut self, bytes: usize) {
        self.bytes += bytes;
        if self.bytes > REPLY_BYTES_MAX {
            self.close(Ending::Cut);
        }
    }
}

impl DraftCall {
    fn shares_slot(&self, fragment: &Self) -> bool {
        fragment.index.is_none() || fragment.index == self.index
    }

    /// Some servers omit `index` or always send 0, so a new id or name also starts a new call.
    fn is_followed_by(&self, fragment: &Self) -> bool {
        if fragment.name.is_empty() || self.name.is_empty() {
            return false;
        }
        let other_id = !fragment.id.is_empty() && fragment.id != self.id;
        let starts_again = fragment.arguments.starts_with('{')
            && serde_json::from_str::<Value>(&self.arguments).is_ok();
        other_id || fragment.name != self.name || starts_again
    }

    fn extend(&mut self, fragment: Self) {
        if self.id.is_empty() {
            self.id = fragment.id;
        }
        if self.name.is_empty() {
            self.name = fragment.name;
        }
        self.arguments.push_str(&fragment.arguments);
        self.fields.extend(fragment.fields);
    }
}

impl Counts {
    fn absorb(&mut self, event: &Value) {
        let count = |fields: &[&str]| {
            let count = fields.iter().find_map(|it| event.pointer(it)?.as_u64());
            // A count beyond u32 is nonsense that could overflow a caller's sums.
            count.filter(|&count| u32::try_from(count).is_ok())
        };
        let prompt = count(&["/usage/prompt_tokens", "/prompt_eval_count"]);
        let completion = count(&["/usage/completion_tokens", "/eval_count"]);
        let cached = count(&[
            "/usage/prompt_tokens_details/cached_tokens",
            "/usage/prompt_cache_hit_tokens",
            "/prompt_eval_cached_count",
        ]);
        // More cached tokens than prompt tokens means that this server counts the two apart.
        let prompt = match (prompt, cached) {
            (Some(prompt), Some(cached)) if cached > prompt => Some(prompt + cached),
            _ => prompt,
        };
        // A server that does not count sends zeros.
        self.prompt_tokens = prompt.filter(|&it| it > 0).or(self.prompt_tokens);
        self.completion_tokens = completion.filter(|&it| it > 0).or(self.completion_tokens);
        self.cached_tokens = cached.or(self.cached_tokens);
    }
}

fn ending(reason: &str) -> Ending {
    match reason {
        "length" | "max_tokens" | "content_filter" => Ending::Cut,
        _ => Ending::Whole,
    }
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
