//! What a server sent beside a reply and wants back with it. Callers keep it as opaque text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) type Fields = Map<String, Value>;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Echo {
    /// The key under which the reasoning came. That is the one that this server takes.
    pub(crate) reasoning_key: Option<String>,
    /// OpenRouter's signed and encrypted reasoning.
    pub(crate) reasoning_details: Vec<Value>,
    /// By call id, such as Gemini's `extra_content`.
    pub(crate) calls: BTreeMap<String, Fields>,
}

impl Echo {
    /// A reply that was stored without one had its reasoning sent as `reasoning_content`.
    pub(crate) fn read(opaque: &str) -> Echo {
        serde_json::from_str(opaque).unwrap_or_else(|_| Echo {
            reasoning_key: Some("reasoning_content".to_owned()),
            ..Echo::default()
        })
    }

    pub(crate) fn write(&self, has_reasoning: bool) -> String {
        match has_reasoning || *self != Echo::default() {
            true => serde_json::to_string(self).unwrap_or_default(),
            false => String::new(),
        }
    }

    /// A stream gives one block of text in many pieces.
    pub(crate) fn add_detail(&mut self, piece: &Value) {
        let continues = |last: &&mut Value| {
            let is_text = piece["text"].is_string() || piece["summary"].is_string();
            (is_text || piece["data"].is_null())
                && (&last["type"], &last["index"]) == (&piece["type"], &piece["index"])
        };
        let Some(Value::Object(last)) = self.reasoning_details.last_mut().filter(continues) else {
            return self.reasoning_details.push(piece.clone());
        };
        for (key, value) in piece.as_object().into_iter().flatten() {
            match (key.as_str(), last.get_mut(key), value) {
                ("text" | "summary", Some(Value::String(text)), Value::String(more)) => {
                    text.push_str(more);
                }
                (_, _, Value::Null) => {}
                _ => drop(last.insert(key.clone(), value.clone())),
            }
        }
    }
}
