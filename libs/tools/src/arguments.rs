//! A call's arguments. Small models quote numbers and forget lists, so where the meaning is
//! plain it is taken.

use serde_json::Value;

use crate::Failure;

/// The argument that says what a call is about, in order of preference.
const SUBJECTS: [&str; 13] = [
    "command", "pattern", "path", "url", "query", "summary", "reason", "accept", "title", "note",
    "question", "name", "purpose",
];

#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a Value);

fn wanted(key: &str, kind: &str) -> Failure {
    Failure::Malformed(format!(
        "`{key}` must be given, as {kind}. Call the tool again with it."
    ))
}

impl<'a> Arguments<'a> {
    pub fn text(self, key: &str) -> Result<&'a str, Failure> {
        self.0[key].as_str().ok_or_else(|| wanted(key, "a string"))
    }

    pub fn optional_text(self, key: &str) -> Option<&'a str> {
        self.0[key].as_str().filter(|text| !text.is_empty())
    }

    pub fn optional_number(self, key: &str) -> Option<usize> {
        let number = self.0[key]
            .as_u64()
            .or_else(|| self.0[key].as_str()?.trim().parse().ok());
        number.and_then(|number| usize::try_from(number).ok())
    }

    pub fn amount(self, key: &str) -> Result<f64, Failure> {
        let quoted = || self.0[key].as_str()?.trim_start_matches('$').parse().ok();
        self.0[key]
            .as_f64()
            .or_else(quoted)
            .ok_or_else(|| wanted(key, "a number"))
    }

    pub fn flag(self, key: &str) -> Result<bool, Failure> {
        let quoted = || self.0[key].as_str()?.to_lowercase().parse().ok();
        self.0[key]
            .as_bool()
            .or_else(quoted)
            .ok_or_else(|| wanted(key, "true or false"))
    }

    pub fn texts(self, key: &str) -> Vec<String> {
        let items = match &self.0[key] {
            Value::Null => Vec::new(),
            Value::Array(items) => items.clone(),
            Value::String(text) => {
                serde_json::from_str(text).unwrap_or_else(|_| vec![text.as_str().into()])
            }
            other => vec![other.clone()],
        };
        items
            .iter()
            .map(plain)
            .filter(|text| !text.trim().is_empty())
            .collect()
    }

    pub(crate) fn subject(self) -> String {
        SUBJECTS
            .iter()
            .find_map(|key| self.0.get(key))
            .map(plain)
            .unwrap_or_default()
    }
}

fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn quoted_values_are_taken_and_doubtful_ones_are_not() {
        let value =
            json!({"n": "12", "no": "False", "maybe": "yes", "one": "a", "list": "[\"a\"]"});
        let arguments = Arguments(&value);
        assert_eq!(arguments.optional_number("n"), Some(12));
        assert!(matches!(arguments.flag("no"), Ok(false)));
        assert!(arguments.flag("maybe").is_err() && arguments.flag("absent").is_err());
        assert_eq!(
            [arguments.texts("one"), arguments.texts("list")],
            [["a"], ["a"]]
        );
    }
}
