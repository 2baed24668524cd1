//! Checks as people read them.

use proto::{CardsCheck, Check, FileCheck, NumberCheck, TableCheck, UrlCheck, check::Kind};
use text::counted;

/// One plain line on what must hold. A command is shown as itself.
pub fn describe(check: &Check) -> String {
    let Some(kind) = &check.kind else {
        return "a check of an unknown kind".to_owned();
    };
    match kind {
        Kind::Command(command) => command.clone(),
        Kind::Number(number) => format!("`{}` prints {}", number.command, bounds(number)),
        Kind::File(file) if file.headings.is_empty() => format!("{} exists", file.path),
        Kind::File(FileCheck { path, headings }) => {
            format!("{path} has the headings {}", headings.join(", "))
        }
        Kind::Citations(citations) => {
            let or = match citations.or_own_files {
                true => ", or files of the repository if there is no search service or no network",
                false => "",
            };
            let urls = counted(citations.min, "fetched URL");
            format!("{} cites at least {urls}{or}", citations.path)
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

/// Such as "a number from 1 to 9".
pub fn bounds(number: &NumberCheck) -> String {
    match (number.min, number.max) {
        (Some(min), Some(max)) => format!("a number from {min} to {max}"),
        (Some(min), None) => format!("a number of at least {min}"),
        (None, Some(max)) => format!("a number of at most {max}"),
        (None, None) => "a number".to_owned(),
    }
}
