//! Replies for the fake model.

use std::{collections::VecDeque, time::Duration};

use serde_json::{Value, json};

use crate::{Asked, Say};

/// Plays the builder's replies in order. The critic approves of everything, and the driver
/// adds nothing.
pub fn script(
    builder: impl IntoIterator<Item = Say>,
) -> impl FnMut(&Asked) -> Say + Send + 'static {
    let mut replies: VecDeque<Say> = builder.into_iter().collect();
    move |asked| match asked.role.as_str() {
        "critic" => accept(),
        "driver" => finish_tick("Nothing to add."),
        _ => replies
            .pop_front()
            .unwrap_or_else(|| give_up("the script ran out")),
    }
}

/// A [`script`] with a critic of the test's own.
pub fn script_with_critic(
    builder: impl IntoIterator<Item = Say>,
    mut critic: impl FnMut(&Asked) -> Say + Send + 'static,
) -> impl FnMut(&Asked) -> Say + Send + 'static {
    let mut others = script(builder);
    move |asked| match asked.role.as_str() {
        "critic" => critic(asked),
        _ => others(asked),
    }
}

pub fn call(tool: &str, arguments: Value) -> Say {
    let function = json!({"name": tool, "arguments": arguments.to_string()});
    let id = format!("call_{}", proto::random_hex(4));
    let calls = json!([{"index": 0, "id": id, "type": "function", "function": function}]);
    let delta = json!({"role": "assistant", "tool_calls": calls});
    Say::delta(delta, "tool_calls")
}

pub fn prose(text: &str) -> Say {
    Say::delta(json!({"role": "assistant", "content": text}), "stop")
}

pub fn read(path: &str) -> Say {
    call("read_file", json!({"path": path}))
}

pub fn write(path: &str, content: &str) -> Say {
    call("write_file", json!({"path": path, "content": content}))
}

pub fn edit(path: &str, old: &str, new: &str) -> Say {
    call("edit_file", json!({"path": path, "old": old, "new": new}))
}

pub fn run(command: &str) -> Say {
    call("run", json!({"command": command}))
}

pub fn fetch(url: &str) -> Say {
    call("fetch_url", json!({"url": url}))
}

pub fn submit() -> Say {
    call("submit", json!({"summary": "It is done."}))
}

pub fn give_up(reason: &str) -> Say {
    call("give_up", json!({"reason": reason}))
}

pub fn accept() -> Say {
    call("verdict", json!({"accept": true, "findings": []}))
}

pub fn reject(finding: &str) -> Say {
    call("verdict", json!({"accept": false, "findings": [finding]}))
}

pub fn finish_tick(note: &str) -> Say {
    call("finish_tick", json!({"note": note}))
}

pub fn http_error(status: u16, error: &str) -> Say {
    Say::Status(status, json!({"error": error}))
}

pub fn after(millis: u64, reply: Say) -> Say {
    Say::After(Duration::from_millis(millis), Box::new(reply))
}
