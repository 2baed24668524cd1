//! Writes a conversation's messages.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Body;
use crate::discovery::Dialect;
use crate::echo::Echo;
use crate::{Call, Message};

const GEMINI_HOST: &str = "https://generativelanguage.googleapis.com/";
/// What Google documents for a call that Gemini did not make, as after a climb of the ladder.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

impl Body<'_> {
    /// The instruction joins the last message, since some templates want the roles to alternate.
    pub(super) fn messages(&self, instruction: Option<String>) -> Value {
        let mut messages = self.request.messages.clone();
        if let (Some(instruction), Some(last)) = (instruction, messages.last_mut()) {
            *last.text_mut() += &format!("\n\n{instruction}");
        }
        let start = Some(self.profile.start_of(self.request)).filter(|it| !it.is_empty());
        let start = start.map(|text| json!({ "role": "assistant", "content": text }));
        let messages = messages.iter().map(|it| self.message(it));
        messages.chain(start).collect()
    }

    fn is_native(&self) -> bool {
        self.profile.dialect == Dialect::Ollama
    }

    fn message(&self, message: &Message) -> Value {
        match message {
            Message::System(text) => json!({ "role": "system", "content": text }),
            Message::User { text, images } if self.profile.can_see && !images.is_empty() => {
                self.pictures(text, images)
            }
            Message::User { text, .. } => json!({ "role": "user", "content": text }),
            Message::Assistant {
                text,
                reasoning,
                calls,
                opaque,
            } => self.assistant(text, reasoning, calls, Echo::read(opaque)),
            Message::Tool {
                call_id,
                name,
                text,
            } => {
                let mut encoded =
                    json!({ "role": "tool", "tool_call_id": call_id, "content": text });
                if self.is_native() {
                    encoded["tool_name"] = json!(name);
                }
                encoded
            }
        }
    }

    /// Thinking models expect their reasoning back during a tool loop.
    fn assistant(&self, text: &str, reasoning: &str, calls: &[Call], echo: Echo) -> Value {
        let mut encoded = json!({ "role": "assistant", "content": text });
        let key = match self.is_native() {
            true => Some("thinking"),
            false => echo.reasoning_key.as_deref().filter(|it| *it != "thinking"),
        };
        if let Some(key) = key.filter(|_| !reasoning.is_empty()) {
            self.offer(&mut encoded, key, json!(reasoning));
        }
        if !echo.reasoning_details.is_empty() {
            let details = json!(echo.reasoning_details);
            self.offer(&mut encoded, "reasoning_details", details);
        }
        if !calls.is_empty() {
            encoded["tool_calls"] = calls.iter().map(|call| self.call(call, &echo)).collect();
        }
        encoded
    }

    fn offer(&self, object: &mut Value, key: &str, value: Value) {
        if !self.refused.contains(key) {
            object[key] = value;
        }
    }

    fn call(&self, call: &Call, echo: &Echo) -> Value {
        let arguments = match self.is_native() {
            true => call.arguments.clone(),
            false => Value::from(call.arguments.to_string()),
        };
        let function = json!({ "name": call.name, "arguments": arguments });
        let mut encoded = json!({ "id": call.id, "type": "function", "function": function });
        for (key, value) in echo.calls.get(&call.id).into_iter().flatten() {
            self.offer(&mut encoded, key, value.clone());
        }
        if echo.calls.is_empty() && self.settings.url.starts_with(GEMINI_HOST) {
            encoded["extra_content"] = json!({ "google": { "thought_signature": NO_SIGNATURE } });
        }
        encoded
    }

    fn pictures(&self, text: &str, pngs: &[Vec<u8>]) -> Value {
        let images = pngs.iter().map(|png| BASE64_STANDARD.encode(png));
        if self.is_native() {
            return json!({ "role": "user", "content": text, "images": images.collect::<Value>() });
        }
        let mut parts = vec![json!({ "type": "text", "text": text })];
        for image in images {
            let url = format!("data:image/png;base64,{image}");
            parts.push(json!({ "type": "image_url", "image_url": { "url": url } }));
        }
        json!({ "role": "user", "content": parts })
    }
}
