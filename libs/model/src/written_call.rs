//! Reads one call that a model wrote as text. Each reader takes text that starts at the call and
//! returns what follows it.

use regex::regex;
use serde_json::{Deserializer, Map, Value, json};

use crate::ToolSpec;

pub(crate) const OPEN_TAG: &str = "<tool_call>";
const CLOSE_TAG: &str = "</tool_call>";

/// A call that the model tried to make.
#[derive(Debug, PartialEq)]
pub(crate) struct Attempt {
    pub(crate) name: String,
    /// An object, or `None` if the call is broken.
    pub(crate) arguments: Option<Value>,
}

impl Attempt {
    pub(crate) fn from_json_text(name: &str, arguments: &str) -> Self {
        match serde_json::from_str(arguments) {
            Ok(arguments) => Self::new(name, arguments),
            Err(_) => Self::broken(name),
        }
    }

    fn new(name: &str, arguments: Value) -> Self {
        let arguments = match arguments {
            Value::Null => json!({}),
            // Models often encode the arguments twice.
            Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
            other => other,
        };
        let usable = arguments.is_object() && !name.is_empty();
        Self {
            name: name.to_owned(),
            arguments: usable.then_some(arguments),
        }
    }

    fn broken(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            arguments: None,
        }
    }
}

/// `<tool_call>` around JSON or XML. `None` if the tag is only mentioned.
pub(crate) fn tagged<'a>(text: &'a str, tools: &[ToolSpec]) -> Option<(Vec<Attempt>, &'a str)> {
    let mut rest = text.strip_prefix(OPEN_TAG)?.trim_start();
    if !(rest.is_empty() || rest.starts_with(['{', '[']) || rest.starts_with("<function")) {
        return None;
    }
    let mut attempts = Vec::new();
    loop {
        if let Some((found, after)) = xml(rest, tools) {
            attempts.extend(found);
            rest = after.trim_start();
        } else if let Some((value, after)) = leading_json(rest) {
            attempts.extend(one_or_many(&value).iter().map(from_json));
            rest = after.trim_start();
        } else if attempts.is_empty() || rest.starts_with(['{', '[']) {
            attempts.push(Attempt::broken(json_head(rest).unwrap_or_default()));
            return Some((attempts, skip_past(rest, CLOSE_TAG)));
        } else {
            // The closing tag is optional: some servers use it as a stop word and remove it.
            return Some((attempts, rest.strip_prefix(CLOSE_TAG).unwrap_or(rest)));
        }
    }
}

/// `<function=NAME>` around `<parameter=KEY>` elements, or around one JSON object.
pub(crate) fn xml<'a>(text: &'a str, tools: &[ToolSpec]) -> Option<(Vec<Attempt>, &'a str)> {
    let function = regex!(r#"^<function(?:=| name=)"?([\w.-]+)"?>"#);
    let (opening, [name]) = function.captures(text)?.extract();
    let tool = tools.iter().find(|tool| tool.name == name);
    let body = text[opening.len()..].trim_start();
    let (arguments, rest) = leading_json(body).unwrap_or_else(|| parameters(body, tool));
    let (attempt, rest) = match rest.trim_start().strip_prefix("</function>") {
        Some(rest) => (Attempt::new(name, arguments), rest),
        None => (Attempt::broken(name), skip_past(rest, "</function>")),
    };
    // Some models close a `<tool_call>` that they never opened.
    let rest = rest.trim_start().strip_prefix(CLOSE_TAG).unwrap_or(rest);
    Some((vec![attempt], rest))
}

/// JSON with no tags. Nothing marks it as a call, so it must name an offered tool, have no other
/// keys (a tool's definition has a description) and end its line.
pub(crate) fn bare<'a>(text: &'a str, tools: &[ToolSpec]) -> Option<(Vec<Attempt>, &'a str)> {
    let offered = |name: &str| tools.iter().any(|tool| tool.name == name);
    let Some((value, rest)) = leading_json(text) else {
        let arguments_first = regex!(r#"^\{\s*"arguments"\s*:"#);
        let unnamed = || arguments_first.is_match(text).then_some("");
        let name = json_head(text).filter(|it| offered(it)).or_else(unnamed)?;
        return Some((vec![Attempt::broken(name)], ""));
    };
    let calls = one_or_many(&value);
    let attempts: Vec<Attempt> = calls.iter().map(from_json).collect();
    let line_end = rest.trim_start_matches([' ', '\t', '\r']);
    let is_call = !calls.is_empty()
        && calls.iter().all(has_only_call_keys)
        && attempts.iter().all(|attempt| offered(&attempt.name))
        && (line_end.is_empty() || line_end.starts_with('\n'));
    is_call.then_some((attempts, rest))
}

fn parameters<'a>(mut text: &'a str, tool: Option<&ToolSpec>) -> (Value, &'a str) {
    let mut arguments = Map::new();
    let parameter = regex!(r#"(?s)^<parameter(?:=| name=)"?([\w.-]+)"?>\n?(.*?)\n?</parameter>"#);
    while let Some(captures) = parameter.captures(text) {
        let (element, [key, value]) = captures.extract();
        let schema = tool.map_or(&Value::Null, |tool| &tool.parameters["properties"][key]);
        arguments.insert(key.to_owned(), coerce(value, schema));
        text = text[element.len()..].trim_start();
    }
    (Value::Object(arguments), text)
}

/// XML has only strings. A value that does not fit its schema stays one, for the tool to refuse.
fn coerce(text: &str, schema: &Value) -> Value {
    let types = one_or_many(&schema["type"]);
    if types.iter().any(|kind| kind.is_null() || kind == "string") {
        return Value::from(text);
    }
    serde_json::from_str(text)
        // Python's `True` and `False`.
        .or_else(|_| serde_json::from_str::<bool>(&text.to_lowercase()).map(Value::from))
        .unwrap_or_else(|_| Value::from(text))
}

fn from_json(call: &Value) -> Attempt {
    let function = unwrapped(call);
    let name = function["name"].as_str().unwrap_or_default();
    match function.get("arguments").or(function.get("parameters")) {
        Some(arguments) => Attempt::new(name, arguments.clone()),
        None if has_only_call_keys(call) => Attempt::new(name, Value::Null),
        None => Attempt::broken(name),
    }
}

fn has_only_call_keys(call: &Value) -> bool {
    let known = |key: &String| ["name", "arguments", "parameters", "id", "type"].contains(&&**key);
    let object = unwrapped(call).as_object();
    object.is_some_and(|object| object.keys().all(known))
}

/// Models also imitate the wire's `{"function": {"name": …}}`.
fn unwrapped(call: &Value) -> &Value {
    call.get("function").unwrap_or(call)
}

fn leading_json(text: &str) -> Option<(Value, &str)> {
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let mut values = Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

/// The tool's name, from JSON that starts like a call however it goes on.
fn json_head(text: &str) -> Option<&str> {
    let head = regex!(
        r#"^\[?\s*\{\s*"name"\s*:\s*"([\w.-]+)"\s*(?:,\s*"(?:arguments|parameters)"|,?\s*"?\w*$)"#
    );
    let (_, [name]) = head.captures(text)?.extract();
    Some(name)
}

fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(values) => values,
        one => std::slice::from_ref(one),
    }
}

fn skip_past<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or("", |(_, rest)| rest)
}
