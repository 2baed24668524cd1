//! Sorts a server's error answer into an [`Error`].

use serde_json::Value;

use crate::Error;

const OVERFLOW: &[&str] = &[
    "context length",
    "context size",
    "context window",
    "context_length_exceeded",
    "exceed_context_size_error",
    "prompt is too long",
    "cannot truncate prompt",
    // mlx_lm has no window of its own, and runs out of memory instead.
    "metal::malloc",
    "insufficient memory",
];
const NO_TOOLS: &[&str] = &[
    "not support tools",
    "support tool use",
    "--jinja",
    "--enable-auto-tool-choice",
];
const UNKNOWN_MODEL: &[&str] = &[
    "model_not_found",
    "model not found",
    "model not exist",
    "not a valid model",
    "invalid model",
];
/// These errors quote the model's output, which may contain any of the phrases above.
const UNPARSED_OUTPUT: &[&str] = &[
    "failed to parse",
    "error parsing tool call",
    "tool_use_failed",
];
/// What stands before the size in the words of OpenAI, vLLM and LM Studio.
const BEFORE_CONTEXT: &[&str] = &[
    "maximum context length is ",
    "context length of only ",
    "context length only supports ",
    "reached context length of ",
    "available context size (",
    ">= n_ctx: ",
    ">= n_ctx (",
];

pub(crate) fn from_status(status: u16, body: &[u8]) -> Error {
    let text = String::from_utf8_lossy(body);
    match serde_json::from_str::<Value>(&text) {
        Ok(json) => {
            // Gemini wraps its error in a list.
            let json = json.get(0).unwrap_or(&json);
            classify(status, json.get("error").unwrap_or(json))
        }
        Err(_) => classify(status, &Value::from(text)),
    }
}

/// An error that arrived under HTTP 200, perhaps in the middle of a stream.
pub(crate) fn from_event(error: &Value) -> Error {
    let code = error["code"].as_u64().or(error["status_code"].as_u64());
    let status = code.and_then(|code| u16::try_from(code).ok());
    classify(status.unwrap_or(200), error)
}

fn classify(status: u16, error: &Value) -> Error {
    let message = match error.as_str().or(error["message"].as_str()) {
        Some(message) => message.to_owned(),
        None => error.to_string(),
    };
    let clues = format!("{message} {} {}", error["type"], error["code"]).to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| clues.contains(phrase));
    let said = format!("HTTP {status}: {message}");
    // The remedy comes first because a long message is cut short.
    let setup = |advice: &str| Error::Setup(format!("{advice} ({said})"));

    if status == 402 || mentions(&["insufficient_quota"]) {
        setup("the model account is out of credit; top it up or choose another model")
    } else if matches!(status, 408 | 429 | 502..=504 | 529) {
        Error::Outage(said)
    } else if matches!(status, 401 | 403) {
        setup("the model server refused the key; check the secret named by `model.api_key_secret`")
    } else if mentions(UNPARSED_OUTPUT) {
        Error::Garbled(said)
    } else if status == 413 || mentions(OVERFLOW) {
        let context_tokens = stated_context(error, &clues);
        Error::Overflow { context_tokens }
    } else if mentions(NO_TOOLS) {
        setup("the model cannot call tools; turn them on in the server or change `model.name`")
    } else if mentions(&["requires more system memory"]) {
        setup("the model does not fit in memory; lower `model.context_tokens` or use a smaller one")
    } else if matches!(status, 300..=399 | 404 | 405) || mentions(UNKNOWN_MODEL) {
        setup("no such model or route; check `model.name` and `model.url` in pushloop.toml")
    } else if mentions(&["overloaded", "rate_limit"]) {
        Error::Outage(said)
    } else {
        Error::Failed(said)
    }
}

fn stated_context(error: &Value, clues: &str) -> Option<u32> {
    if let Some(tokens) = error["n_ctx"].as_u64() {
        return tokens.try_into().ok();
    }
    let (_, rest) = BEFORE_CONTEXT.iter().find_map(|it| clues.split_once(it))?;
    let digits = rest.split(|letter: char| !letter.is_ascii_digit()).next()?;
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(status: u16, body: &str, want: &str) {
        let error = format!("{:?}", from_status(status, body.as_bytes()));
        assert!(error.starts_with(want), "{error}");
    }

    #[test]
    fn waiting_helps_only_with_an_outage() {
        for status in [408, 429, 502, 503, 504] {
            check(status, "<html>busy</html>", "Outage");
        }
        check(429, r#"{"error":{"code":"insufficient_quota"}}"#, "Setup");
        check(401, r#"{"error":"bad key"}"#, "Setup");
        check(400, r#"{"error":{"message":"Model Not Exist"}}"#, "Setup");
        let too_large = r#"{"error":"model requires more system memory"}"#;
        check(500, too_large, "Setup");
        check(500, "", "Failed");
    }

    #[test]
    fn an_overflow_carries_the_size_that_the_server_states() {
        let body = r#"{"message":"This model's maximum context length is 8192 tokens."}"#;
        check(400, body, "Overflow { context_tokens: Some(8192) }");
        check(413, "too large", "Overflow { context_tokens: None }");
    }

    #[test]
    fn quoted_model_output_is_not_read_as_the_cause() {
        let body = r#"{"error":"error parsing tool call: raw='the context size is'"}"#;
        check(500, body, "Garbled");
    }
}
