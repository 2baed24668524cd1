//! Why a call gave no reply, sorted by what the caller should do next.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No connection, or an overloaded server. Wait and ask again.
    #[error("the model server is unavailable: {0}")]
    Outage(String),

    /// The server took the request and wrote nothing. It may do so again for the same one.
    #[error("the model server is unavailable: {0}")]
    Silent(String),
    /// An outage after the reply had begun. Wait and ask again, but the server has done work.
    #[error("the model server stopped in mid-reply: {0}")]
    BrokeOff(String),

    /// The server refused the prompt as too long. Shorten it.
    #[error(
        "the prompt does not fit the model's context{}; shorten it or raise the context size",
        of_size(*.context_tokens)
    )]
    Overflow { context_tokens: Option<u32> },

    /// The server answered without reading the whole prompt, so its reply was discarded.
    #[error(
        "the model server read only {counted_tokens} of about {sent_tokens} prompt tokens with a \
         context size taken to be {context_tokens}; raise the server's context size or set \
         `model.context_tokens` to the real one"
    )]
    Truncated {
        sent_tokens: u64,
        counted_tokens: u64,
        context_tokens: u32,
    },

    /// Asking again cannot help; the text names the remedy.
    #[error("{0}")]
    Setup(String),

    /// The server could not read the call that the model wrote.
    #[error("the server could not read the model's call: {0}")]
    Garbled(String),

    /// The server refused the request or broke on it, for a reason that is not known here.
    #[error("the model server failed: {0}")]
    Failed(String),
}

fn of_size(context_tokens: Option<u32>) -> String {
    context_tokens.map_or_else(String::new, |tokens| format!(" of {tokens} tokens"))
}

impl Error {
    /// Makes text that quotes a server fit to show: one short line, without the key, which some
    /// servers echo.
    pub(crate) fn tidied(self, api_key: Option<&str>) -> Self {
        match self {
            Self::Outage(text) => Self::Outage(tidy(text, api_key)),
            Self::Silent(text) => Self::Silent(tidy(text, api_key)),
            Self::BrokeOff(text) => Self::BrokeOff(tidy(text, api_key)),
            Self::Setup(text) => Self::Setup(tidy(text, api_key)),
            Self::Garbled(text) => Self::Garbled(tidy(text, api_key)),
            Self::Failed(text) => Self::Failed(tidy(text, api_key)),
            Self::Overflow { .. } | Self::Truncated { .. } => self,
        }
    }
}

fn tidy(text: String, api_key: Option<&str>) -> String {
    const CHARS_MAX: usize = 600;
    let masked = match api_key.map(str::trim) {
        Some(key) if !key.is_empty() => text.replace(key, "***"),
        _ => text,
    };
    let words: Vec<&str> = masked
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ").chars().take(CHARS_MAX).collect()
}
