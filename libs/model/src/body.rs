//! Writes a request in a server's wire format.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::discovery::{Dialect, Profile};
use crate::{Call, Message, Request, ToolSpec};

/// `messages` comes last, so a longer conversation repeats a shorter one up to its closing `]}`.
pub(crate) fn encode(profile: &Profile, request: &Request) -> String {
    let messages: Value = request
        .messages
        .iter()
        .map(|message| encode_message(profile, message))
        .collect();
    let mut body = encode_options(profile, &request.tools).to_string();
    // A JSON map chooses its own key order, so the object is reopened to append to it.
    body.pop();
    format!("{body},\"messages\":{messages}}}")
}

fn encode_options(profile: &Profile, tools: &[ToolSpec]) -> Value {
    let mut body = json!({ "model": profile.name, "stream": true });
    if !tools.is_empty() {
        body["tools"] = tools.iter().map(encode_tool).collect();
    }
    let (sampling, limit_key) = if profile.dialect == Dialect::Ollama {
        body["truncate"] = json!(false);
        body["shift"] = json!(false);
        body["options"] = json!({ "num_ctx": profile.context_tokens });
        (&mut body["options"], "num_predict")
    } else {
        body["stream_options"] = json!({ "include_usage": true });
        match profile.dialect {
            Dialect::OpenAi => (&mut body, "max_completion_tokens"),
            _ => (&mut body, "max_tokens"),
        }
    };
    sampling[limit_key] = json!(profile.max_output_tokens);
    if let Some(temperature) = profile.temperature {
        // Widening alone would send 0.2 as 0.20000000298023224.
        sampling["temperature"] = json!((f64::from(temperature) * 1e4).round() / 1e4);
    }
    body
}

fn encode_tool(tool: &ToolSpec) -> Value {
    json!({ "type": "function", "function": tool })
}

fn encode_message(profile: &Profile, message: &Message) -> Value {
    let native = profile.dialect == Dialect::Ollama;
    match message {
        Message::System(text) => json!({ "role": "system", "content": text }),
        Message::User { text, images } if profile.can_see && !images.is_empty() => {
            encode_pictures(native, text, images)
        }
        Message::User { text, .. } => json!({ "role": "user", "content": text }),
        Message::Assistant {
            text,
            reasoning,
            calls,
        } => {
            let mut encoded = json!({ "role": "assistant", "content": text });
            // Thinking models expect their reasoning back during a tool loop.
            if !reasoning.is_empty() {
                let key = if native {
                    "thinking"
                } else {
                    "reasoning_content"
                };
                encoded[key] = json!(reasoning);
            }
            if !calls.is_empty() {
                encoded["tool_calls"] =
                    calls.iter().map(|call| encode_call(native, call)).collect();
            }
            encoded
        }
        Message::Tool {
            call_id,
            name,
            text,
        } => {
            let mut encoded = json!({ "role": "tool", "tool_call_id": call_id, "content": text });
            if native {
                encoded["tool_name"] = json!(name);
            }
            encoded
        }
    }
}

fn encode_pictures(native: bool, text: &str, pngs: &[Vec<u8>]) -> Value {
    let images = pngs.iter().map(|png| BASE64_STANDARD.encode(png));
    if native {
        return json!({ "role": "user", "content": text, "images": images.collect::<Value>() });
    }
    let mut parts = vec![json!({ "type": "text", "text": text })];
    for image in images {
        let url = format!("data:image/png;base64,{image}");
        parts.push(json!({ "type": "image_url", "image_url": { "url": url } }));
    }
    json!({ "role": "user", "content": parts })
}

fn encode_call(native: bool, call: &Call) -> Value {
    let arguments = if native {
        call.arguments.clone()
    } else {
        Value::from(call.arguments.to_string())
    };
    let function = json!({ "name": call.name, "arguments": arguments });
    json!({ "id": call.id, "type": "function", "function": function })
}

#[cfg(test)]
mod tests;
