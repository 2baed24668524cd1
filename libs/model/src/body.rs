//! Writes a request in a server's wire format.

mod messages;

use serde_json::{Value, json};

use crate::discovery::{Dialect, Profile};
use crate::optional::Refused;
use crate::{Request, Settings, Shape, ToolSpec};

/// Ollama's own 5 minutes would unload the model, and its cache, during a long test run.
const KEEP_ALIVE: &str = "30m";

/// The `reasoning_effort` that turns thinking off.
const NO_EFFORT: &str = "none";

pub(crate) struct Body<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) settings: &'a Settings,
    pub(crate) refused: &'a Refused,
    pub(crate) request: &'a Request,
}

impl Body<'_> {
    /// `messages` comes last, so a longer conversation repeats a shorter one up to its closing `]}`.
    pub(crate) fn encode(&self) -> String {
        let mut body = json!({ "model": self.profile.name, "stream": true });
        if !self.request.tools.is_empty() {
            body["tools"] = self.request.tools.iter().map(encode_tool).collect();
        }
        self.add_sampling(&mut body);
        self.add_thinking(&mut body);
        let instruction = self.add_constraint(&mut body);
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|key, _| !self.refused.contains(key.as_str()));
        }
        merge(&mut body, &self.settings.extra.clone().into());
        body["messages"] = self.messages(instruction);
        body.to_string()
    }

    fn add_sampling(&self, body: &mut Value) {
        let (profile, wanted) = (self.profile, self.request.sampling);
        let (sampling, limit_key) = match profile.dialect {
            Dialect::Ollama => {
                body["truncate"] = json!(false);
                body["shift"] = json!(false);
                body["keep_alive"] =
                    json!(self.settings.keep_alive.as_deref().unwrap_or(KEEP_ALIVE));
                body["options"] = json!({ "num_ctx": profile.context_tokens });
                (&mut body["options"], "num_predict")
            }
            Dialect::OpenAi => (body_with_usage(body), "max_completion_tokens"),
            Dialect::Llama | Dialect::Compatible => (body_with_usage(body), "max_tokens"),
        };
        let limit = profile.max_output_tokens;
        sampling[limit_key] = json!(wanted.max_tokens.map_or(limit, |tokens| tokens.min(limit)));
        if let Some(temperature) = self.settings.temperature.or(wanted.temperature) {
            // Widening alone would send 0.2 as 0.20000000298023224.
            sampling["temperature"] = json!((f64::from(temperature) * 1e4).round() / 1e4);
        }
        // Hosted models draw afresh each time anyway, and several refuse a seed.
        if let Some(seed) = wanted.seed.filter(|_| !self.settings.is_hosted()) {
            sampling["seed"] = json!(seed);
        }
    }

    /// On a local server, thinking would get round a grammar or use up a short reply.
    fn add_thinking(&self, body: &mut Value) {
        let effort = self.settings.reasoning_effort.as_deref();
        let is_off = effort == Some(NO_EFFORT) || self.request.shape != Shape::Free;
        match (self.profile.dialect, effort) {
            (Dialect::Ollama, _) if is_off => body["think"] = json!(false),
            (Dialect::Ollama, Some(effort)) => body["think"] = json!(effort),
            (Dialect::Llama, _) if is_off => {
                body["chat_template_kwargs"] = json!({ "enable_thinking": false });
            }
            (Dialect::Llama, Some(effort)) => {
                body["reasoning_effort"] = json!(effort);
                body["chat_template_kwargs"] = json!({ "reasoning_effort": effort });
            }
            (Dialect::Compatible | Dialect::OpenAi, Some(effort)) => {
                body["reasoning_effort"] = json!(effort);
            }
            (_, None) => {}
        }
    }

    /// Returns what the model must be told of the constraint.
    fn add_constraint(&self, body: &mut Value) -> Option<String> {
        let Request { shape, tools, .. } = self.request;
        let schema = shape.schema(tools)?;
        let is_call = matches!(shape, Shape::Call { .. });
        let format =
            json!({ "type": "json_schema", "json_schema": { "name": "reply", "schema": schema } });
        let (key, constraint) = match self.profile.dialect {
            Dialect::Ollama => ("format", schema),
            Dialect::Compatible | Dialect::OpenAi
                if is_call && shape.only_tool(tools).is_none() =>
            {
                body["tool_choice"] = json!("required");
                return None;
            }
            Dialect::Llama | Dialect::Compatible | Dialect::OpenAi => ("response_format", format),
        };
        if self.refused.contains(key) {
            return None;
        }
        body[key] = constraint;
        // Only llama-server takes both. There the tools stay, and so does the cached prefix.
        if self.profile.dialect != Dialect::Llama {
            body.as_object_mut()?.shift_remove("tools");
        }
        is_call.then(|| shape.in_words(tools))
    }
}

fn body_with_usage(body: &mut Value) -> &mut Value {
    body["stream_options"] = json!({ "include_usage": true });
    body
}

fn encode_tool(tool: &ToolSpec) -> Value {
    json!({ "type": "function", "function": tool })
}

/// Tables are merged key by key, and any other value replaces ours.
fn merge(ours: &mut Value, theirs: &Value) {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            for (key, value) in theirs {
                merge(ours.entry(key).or_insert(Value::Null), value);
            }
        }
        (ours, theirs) => ours.clone_from(theirs),
    }
}

#[cfg(test)]
mod tests;
