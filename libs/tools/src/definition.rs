//! What the model and the envelope know of a tool. Schemas are kept small, because every request
//! carries them.

use model::ToolSpec;
use policy::Risk;
use serde_json::{Map, Value, json};

pub struct Definition {
    pub risk: Risk,
    pub about: String,
    /// The JSON schema of its arguments.
    pub schema: Value,
}

impl Definition {
    pub fn new(risk: Risk, about: &str, parameters: &[Parameter]) -> Definition {
        Definition {
            risk,
            about: about.to_owned(),
            schema: schema(parameters),
        }
    }

    pub(crate) fn spec(self, name: &str) -> ToolSpec {
        ToolSpec {
            name: name.to_owned(),
            description: self.about,
            parameters: self.schema,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Parameter {
    Text(&'static str),
    Number(&'static str),
    Flag(&'static str),
    Texts(&'static str),
    OptionalText(&'static str),
    OptionalNumber(&'static str),
}

pub fn schema(parameters: &[Parameter]) -> Value {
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
    json!({"type": "object", "properties": Value::from(properties), "required": required})
}

/// For trying a model outside any attempt.
pub fn tool(name: &str, about: &str, parameters: &[Parameter]) -> ToolSpec {
    Definition::new(Risk::Reads, about, parameters).spec(name)
}
