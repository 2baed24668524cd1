//! Reading the JSON that commands print.

use serde_json::Value;

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// One field of each object.
pub fn column(objects: &[Value], key: &str) -> Vec<Value> {
    objects.iter().map(|object| object[key].clone()).collect()
}

/// The first object whose field has this text.
#[track_caller]
pub fn find_by(objects: &[Value], key: &str, text: &str) -> Value {
    objects.iter().find(|it| it[key] == text).unwrap().clone()
}
