//! Checks as people type them.

use proto::check::Kind;
use proto::{
    CardsCheck, ChangedCheck, Check, CitationsCheck, FileCheck, NumberCheck, TableCheck, UrlCheck,
};
use regex::regex;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};
use toml::{Table, Value};
use url::Url;

/// Why some text is not a check. Each message names the remedy.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ParseError {
    #[error("the check is empty; give a shell command, such as `cargo test`")]
    Empty,
    #[error("the check is not a TOML table ({0}); write it like {{ file = \"docs/PRD.md\" }}")]
    Toml(String),
    #[error(
        "a check table needs exactly one of the keys \
         command, number, file, citations, table, changed, url or cards"
    )]
    Kind,
    #[error("a {kind} check has no key `{key}`; write it like {example}")]
    UnknownKey {
        kind: &'static str,
        key: String,
        example: &'static str,
    },
    #[error("`{key}` must be {wanted}; write the check like {example}")]
    Value {
        key: &'static str,
        wanted: &'static str,
        example: &'static str,
    },
}

/// The key that says what kind of check a table is.
#[derive(Clone, Copy, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Key {
    Command,
    Number,
    File,
    Citations,
    Table,
    Changed,
    Url,
    Cards,
}

impl Key {
    fn example(self) -> &'static str {
        match self {
            Key::Command => r#"{ command = "cargo test" }"#,
            Key::Number => r#"{ number = "./count.sh", min = 1, max = 9 }"#,
            Key::File => r#"{ file = "docs/PRD.md", headings = ["Scope"] }"#,
            Key::Citations => r#"{ citations = "docs/notes.md", min = 1 }"#,
            Key::Table => r#"{ table = "a.md", columns = ["Name"], min = 4 }"#,
            Key::Changed => "{ changed = 1 }",
            Key::Url => r#"{ url = "https://example.com", contains = "Hi" }"#,
            Key::Cards => r#"{ cards = "interview", min = 3 }"#,
        }
    }
}

/// Reads a shell command, or an inline TOML table for the other kinds.
pub fn parse(text: &str) -> Result<Check, ParseError> {
    let text = text.trim();
    if text.is_empty() {
        return Err(ParseError::Empty);
    }
    let kind = if is_table(text) {
        from_table(read_table(text)?)?
    } else {
        Kind::Command(text.to_owned())
    };
    Ok(Check { kind: Some(kind) })
}

/// A shell group may also open with `{ NAME=`, but it has a `;` or a newline before its `}`.
fn is_table(text: &str) -> bool {
    let opens_with_key = regex!(r#"^\{\s*(\}$|["']?\w+["']?\s*[=:])"#).is_match(text);
    let shell_group = regex!(r"^\{\s+\w+=(?s:.*)[;\n]\s*\}").is_match(text);
    opens_with_key && (!shell_group || read_table(text).is_ok())
}

fn read_table(text: &str) -> Result<Table, ParseError> {
    match text.parse::<Value>() {
        Ok(Value::Table(table)) => Ok(table),
        Ok(_) => Err(ParseError::Kind),
        Err(error) => Err(ParseError::Toml(error.message().replace('\n', ", "))),
    }
}

fn from_table(table: Table) -> Result<Kind, ParseError> {
    let mut named = Key::iter().filter(|key| table.contains_key(<&str>::from(key)));
    let (Some(key), None) = (named.next(), named.next()) else {
        return Err(ParseError::Kind);
    };
    let (name, example) = (key.into(), key.example());
    let mut fields = Fields { table, example };
    let kind = match key {
        Key::Command => Kind::Command(fields.text(name)?),
        Key::Number => Kind::Number(fields.number_check()?),
        Key::File => Kind::File(FileCheck {
            path: fields.path(name)?,
            headings: fields.list("headings")?,
        }),
        Key::Citations => Kind::Citations(CitationsCheck {
            path: fields.path(name)?,
            min: fields.count("min")?,
            or_own_files: false,
        }),
        Key::Table => Kind::Table(TableCheck {
            path: fields.path(name)?,
            columns: fields.list("columns")?,
            min: fields.count("min")?,
        }),
        Key::Changed => Kind::Changed(ChangedCheck {
            min: fields.count(name)?,
            except: fields.list("except")?,
        }),
        Key::Url => Kind::Url(fields.url_check()?),
        Key::Cards => Kind::Cards(CardsCheck {
            kind: fields.text(name)?,
            min: fields.count("min")?,
        }),
    };
    match fields.table.into_iter().next() {
        Some((key, _)) => Err(ParseError::UnknownKey {
            kind: name,
            key,
            example,
        }),
        None => Ok(kind),
    }
}

/// Hands out each key once, so whatever is left over is a mistake.
struct Fields {
    table: Table,
    example: &'static str,
}

impl Fields {
    fn refuse<T>(&self, key: &'static str, wanted: &'static str) -> Result<T, ParseError> {
        Err(ParseError::Value {
            key,
            wanted,
            example: self.example,
        })
    }

    fn text(&mut self, key: &'static str) -> Result<String, ParseError> {
        match self.table.remove(key) {
            Some(Value::String(text)) if !text.trim().is_empty() => Ok(text.trim().to_owned()),
            _ => self.refuse(key, "some text in quotes"),
        }
    }

    fn path(&mut self, key: &'static str) -> Result<String, ParseError> {
        let text = self.text(key)?;
        let path = text.trim_start_matches("./");
        if path.starts_with(['/', '~']) || path.split('/').any(|part| part == "..") {
            return self.refuse(key, "a path from the repository's root");
        }
        Ok(path.to_owned())
    }

    fn list(&mut self, key: &'static str) -> Result<Vec<String>, ParseError> {
        match self.table.remove(key).map(Value::try_into) {
            None => Ok(Vec::new()),
            Some(Ok(list)) => Ok(list),
            Some(Err(_)) => self.refuse(key, "a list of quoted names"),
        }
    }

    fn count(&mut self, key: &'static str) -> Result<u32, ParseError> {
        match self.table.remove(key).map(Value::try_into) {
            None => Ok(1),
            Some(Ok(count)) if count > 0 => Ok(count),
            Some(_) => self.refuse(key, "a whole number, 1 or more"),
        }
    }

    fn bound(&mut self, key: &'static str) -> Result<Option<f64>, ParseError> {
        match self.table.remove(key) {
            None => Ok(None),
            Some(Value::Integer(bound)) => Ok(Some(bound as f64)),
            Some(Value::Float(bound)) if bound.is_finite() => Ok(Some(bound)),
            Some(_) => self.refuse(key, "a number"),
        }
    }

    fn number_check(&mut self) -> Result<NumberCheck, ParseError> {
        let command = self.text("number")?;
        let (min, max) = (self.bound("min")?, self.bound("max")?);
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            return self.refuse("min", "no more than `max`");
        }
        Ok(NumberCheck { command, min, max })
    }

    fn url_check(&mut self) -> Result<UrlCheck, ParseError> {
        let url = self.text("url")?;
        if !Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            return self.refuse("url", "an http or https address");
        }
        let contains = if self.table.contains_key("contains") {
            self.text("contains")?
        } else {
            String::new()
        };
        Ok(UrlCheck { url, contains })
    }
}
