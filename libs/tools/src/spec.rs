//! Tool schemas, kept small because every request carries them.

use model::ToolSpec;
use serde_json::{Map, Value, json};

#[derive(Clone, Copy)]
pub enum Parameter {
    Text(&'static str),
    Number(&'static str),
    Flag(&'static str),
    Texts(&'static str),
    OptionalText(&'static str),
    OptionalNumber(&'static str),
}

pub fn tool(name: &str, description: &str, parameters: &[Parameter]) -> ToolSpec {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for parameter in parameters {
        let (key, schema, is_required) = match *parameter {
            Parameter::Text(key) => (key, json!({"type": "string"}), true),
            Parameter::Number(key) => (key, json!({"type": "number"}), true),
            Parameter::Flag(key) => (key, json!({"type": "boolean"}), true),
            Parameter::Texts(key) => (
                key,
                json!({"type": "array", "items": {"type": "string"}}),
                true,
            ),
            Parameter::OptionalText(key) => (key, json!({"type": "string"}), false),
            Parameter::OptionalNumber(key) => (key, json!({"type": "integer"}), false),
        };
        properties.insert(key.to_owned(), schema);
        required.extend(is_required.then_some(key));
    }
    ToolSpec {
        name: name.to_owned(),
        description: description.to_owned(),
        parameters: json!({"type": "object", "properties": Value::from(properties), "required": required}),
    }
}
