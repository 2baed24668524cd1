//! What a reply must look like, and how each kind of server is held to that.

use serde_json::{Value, json};

use crate::ToolSpec;

/// Past this much prose after a code block, no more code is coming.
const AFTERWORD_BYTES_MAX: usize = 240;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shape {
    #[default]
    Free,
    /// One call, of any tool or `only` of this one.
    Call { only: Option<String> },
    /// A JSON value that fits this schema.
    Json(Value),
    /// Markdown with at most this many code blocks. What follows them is not waited for.
    Code {
        blocks: usize,
        /// The reply's first words, on a server that can be given them.
        start: String,
    },
}

impl Shape {
    /// For one tool, its arguments. For several, a `name` and its `arguments`.
    pub(crate) fn schema(&self, tools: &[ToolSpec]) -> Option<Value> {
        let call = |tool: &ToolSpec| {
            let properties =
                json!({ "name": { "enum": [tool.name] }, "arguments": tool.parameters });
            json!({ "type": "object", "properties": properties, "required": ["name", "arguments"] })
        };
        match self {
            Shape::Free | Shape::Code { .. } => None,
            Shape::Json(schema) => Some(schema.clone()),
            Shape::Call { .. } => Some(match self.only_tool(tools) {
                Some(tool) => tool.parameters.clone(),
                None => json!({ "anyOf": Value::from_iter(tools.iter().map(call)) }),
            }),
        }
    }

    pub(crate) fn only_tool<'a>(&self, tools: &'a [ToolSpec]) -> Option<&'a ToolSpec> {
        let Shape::Call { only: Some(name) } = self else {
            return None;
        };
        tools.iter().find(|tool| tool.name == *name)
    }

    /// A schema holds a model to a form, and does not tell it the form.
    pub(crate) fn in_words(&self, tools: &[ToolSpec]) -> String {
        if let Some(tool) = self.only_tool(tools) {
            let (name, schema) = (&tool.name, &tool.parameters);
            return format!("Reply with only the arguments of {name}, as JSON: {schema}");
        }
        let line = |tool: &ToolSpec| {
            let keys = tool.parameters["properties"].as_object();
            let keys = Vec::from_iter(keys.into_iter().flatten().map(|(key, _)| key.as_str()));
            let (name, keys) = (&tool.name, keys.join(", "));
            format!("\n- {name}({keys}): {}", tool.description)
        };
        format!(
            "Reply with only one call, as {{\"name\": …, \"arguments\": {{…}}}}. The tools:{}",
            tools.iter().map(line).collect::<String>()
        )
    }

    /// Whether the text so far has all that is wanted.
    pub(crate) fn is_met_by(&self, text: &str) -> bool {
        let Shape::Code { blocks, .. } = *self else {
            return false;
        };
        let (mut fences, mut afterword) = (0, 0);
        for line in text.split_inclusive('\n') {
            afterword += line.len();
            if line.trim_start().starts_with("```") && line.ends_with('\n') {
                (fences, afterword) = (fences + 1, 0);
            }
        }
        fences >= blocks * 2 || (fences > 0 && fences % 2 == 0 && afterword > AFTERWORD_BYTES_MAX)
    }
}

/// The whole of a reply that was to go on from `start`. A server may repeat those words, and a
/// template may lose them, so that the model opens a code block of its own.
pub(crate) fn continued(start: &str, text: &str) -> String {
    let first_fence = text.split_once("```").map(|(_, rest)| rest);
    let opens_block = first_fence.is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_whole = match start.starts_with("```") {
        true => opens_block || text.trim_start().starts_with("```"),
        false => text.trim_start().starts_with(['#', '`']),
    };
    format!("{}{text}", if is_whole { "" } else { start })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_is_put_back_only_where_the_reply_goes_on_from_it() {
        let (start, whole) = ("```py\ndef test", "```py\ndef test_a(): pass\n```");
        assert_eq!(continued(start, "_a(): pass\n```"), whole);
        for text in [whole.to_owned(), format!("Here it is:\n{whole}")] {
            assert_eq!(continued(start, &text), text);
        }
    }

    #[test]
    fn code_is_waited_for_and_an_afterword_is_not() {
        let (block, talk) = ("```py\nx = 1\n```\n", "It works. ".repeat(30));
        let is_met = |blocks, text: String| {
            let start = String::new();
            Shape::Code { blocks, start }.is_met_by(&text)
        };
        assert!(!is_met(1, format!("{talk}\n```py\n{talk}")));
        assert!(is_met(1, block.to_owned()));
        assert!(!is_met(2, format!("{block}### b.py\n")));
        assert!(is_met(2, format!("{block}{talk}")));
    }
}
