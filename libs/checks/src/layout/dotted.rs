//! Keys such as `tool.pytest` in a TOML table.

use toml::{Table, Value};

pub(crate) fn lookup<'a>(table: &'a Table, dotted_key: &str) -> Option<&'a Value> {
    match dotted_key.split_once('.') {
        Some((first, rest)) => lookup(table.get(first)?.as_table()?, rest),
        None => table.get(dotted_key),
    }
}

pub(crate) fn set(table: &mut Table, dotted_key: &str, value: Option<&Value>) {
    match (dotted_key.split_once('.'), value) {
        (None, Some(value)) => drop(table.insert(dotted_key.to_owned(), value.clone())),
        (None, None) => drop(table.remove(dotted_key)),
        (Some((first, rest)), _) => {
            if value.is_some() {
                table.entry(first).or_insert_with(|| Table::new().into());
            }
            if let Some(Value::Table(inner)) = table.get_mut(first) {
                set(inner, rest, value);
            }
        }
    }
}
