//! What is sent to a model, in no server's wire format.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Shape, ToolSpec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    pub labels: Labels,
    pub shape: Shape,
    pub sampling: Sampling,
}

/// The owner's own temperature and reply limit come before these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampling {
    pub seed: Option<u32>,
    pub temperature: Option<f32>,
    pub max_tokens: Option<u32>,
}

/// Sent as `X-Pushloop-*` headers, for proxies and logs. An empty label is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    pub role: String,
    pub card: String,
    pub phase: String,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    System(String),
    User {
        text: String,
        /// PNG files. They are left out for a model that cannot see.
        images: Vec<Vec<u8>>,
    },
    Assistant {
        text: String,
        reasoning: String,
        calls: Vec<Call>,
        /// As the reply had it.
        opaque: String,
    },
    Tool {
        call_id: String,
        name: String,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// Always a JSON object.
    pub arguments: Value,
}

impl Message {
    pub fn user(text: impl Into<String>) -> Message {
        Message::User {
            text: text.into(),
            images: Vec::new(),
        }
    }

    /// The size of its text and of its calls' arguments.
    pub fn text_bytes(&self) -> usize {
        self.texts().map(|text| text.len()).sum()
    }

    /// Its text, and its calls' arguments.
    pub(crate) fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let arguments = self.calls().iter().map(|call| call.arguments.to_string());
        arguments.map(Cow::from).chain([self.text().into()])
    }

    pub(crate) fn text(&self) -> &str {
        match self {
            Self::System(text)
            | Self::User { text, .. }
            | Self::Assistant { text, .. }
            | Self::Tool { text, .. } => text,
        }
    }

    pub(crate) fn text_mut(&mut self) -> &mut String {
        match self {
            Self::System(text)
            | Self::User { text, .. }
            | Self::Assistant { text, .. }
            | Self::Tool { text, .. } => text,
        }
    }

    pub(crate) fn calls(&self) -> &[Call] {
        match self {
            Self::Assistant { calls, .. } => calls,
            _ => &[],
        }
    }
}
