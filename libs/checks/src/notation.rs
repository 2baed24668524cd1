//! Checks as people type and read them.

use proto::check::Kind;
use proto::{
    CardsCheck, ChangedCheck, Check, CitationsCheck, FileCheck, NumberCheck, TableCheck, UrlCheck,
};
use toml::{Table, Value};

use crate::text::pattern;
use crate::urls::normalize_url;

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

const EXAMPLES: [(&str, &str); 8] = [
    ("command", r#"{ command = "cargo test" }"#),
    ("number", r#"{ number = "./count.sh", min = 1, max = 9 }"#),
    ("file", r#"{ file = "docs/PRD.md", headings = ["Scope"] }"#),
    ("citations", r#"{ citations = "docs/notes.md", min = 1 }"#),
    (
        "table",
        r#"{ table = "a.md", columns = ["Name"], min = 4 }"#,
    ),
    ("changed", "{ changed = 1 }"),
    ("url", r#"{ url = "https://example.com", contains = "Hi" }"#),
    ("cards", r#"{ cards = "interview", min = 3 }"#),
];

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
    let opens_with_key = pattern!(r#"^\{\s*(\}$|["']?\w+["']?\s*[=:])"#).is_match(text);
    let shell_group = pattern!(r"^\{\s+\w+=(?s:.*)[;\n]\s*\}").is_match(text);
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
    let mut named = EXAMPLES.iter().filter(|(key, _)| table.contains_key(*key));
    let (Some(&(name, example)), None) = (named.next(), named.next()) else {
        return Err(ParseError::Kind);
    };
    let mut fields = Fields { table, example };
    let kind = match name {
        "command" => Kind::Command(fields.text(name)?),
        "number" => Kind::Number(fields.number_check()?),
        "file" => Kind::File(FileCheck {
            path: fields.path(name)?,
            headings: fields.list("headings")?,
        }),
        "citations" => Kind::Citations(CitationsCheck {
            path: fields.path(name)?,
            min: fields.count("min")?,
            or_own_files: false,
        }),
        "table" => Kind::Table(TableCheck {
            path: fields.path(name)?,
            columns: fields.list("columns")?,
            min: fields.count("min")?,
        }),
        "changed" => Kind::Changed(ChangedCheck {
            min: fields.count(name)?,
            except: fields.list("except")?,
        }),
        "url" => Kind::Url(fields.url_check()?),
        _ => Kind::Cards(CardsCheck {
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
        if normalize_url(&url).is_none() {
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

/// One plain line on what must hold. A command is shown as itself.
pub fn describe(check: &Check) -> String {
    let Some(kind) = &check.kind else {
        return "a check of an unknown kind".to_owned();
    };
    match kind {
        Kind::Command(command) => command.clone(),
        Kind::Number(number) => format!("`{}` prints {}", number.command, bounds(number)),
        Kind::File(file) if file.headings.is_empty() => format!("{} exists", file.path),
        Kind::File(file) => format!(
            "{} has the headings {}",
            file.path,
            file.headings.join(", ")
        ),
        Kind::Citations(CitationsCheck {
            path,
            min,
            or_own_files,
        }) => {
            let or = match or_own_files {
                true => ", or files of the repository if there is no search service or no network",
                false => "",
            };
            format!("{path} cites at least {}{or}", counted(*min, "fetched URL"))
        }
        Kind::Table(TableCheck { path, columns, min }) => {
            let table = format!("{path} has a table of at least {}", counted(*min, "row"));
            if columns.is_empty() {
                return table;
            }
            format!("{table} with {} filled", columns.join(", "))
        }
        Kind::Changed(changed) => {
            format!("at least {} changed", counted(changed.min, "source file"))
        }
        Kind::Url(UrlCheck { url, contains }) if contains.is_empty() => format!("{url} answers"),
        Kind::Url(UrlCheck { url, contains }) => format!("{url} answers with {contains:?}"),
        Kind::Cards(CardsCheck { kind, min }) => {
            let cards = counted(*min, &format!("proved {kind} card"));
            format!("at least {cards} done")
        }
        Kind::Shipped(_) => "the finished commit is delivered".to_owned(),
    }
}

pub(crate) fn bounds(number: &NumberCheck) -> String {
    match (number.min, number.max) {
        (Some(min), Some(max)) => format!("a number from {min} to {max}"),
        (Some(min), None) => format!("a number of at least {min}"),
        (None, Some(max)) => format!("a number of at most {max}"),
        (None, None) => "a number".to_owned(),
    }
}

pub(crate) fn counted(count: u32, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

#[cfg(test)]
#[path = "notation_tests.rs"]
mod tests;
