//! `builder.agent`: another agent does the cards, over the Agent Client Protocol.

mod endings;
mod hermes;
mod work;

use std::fs;

use pushloop_tests::*;

/// Has the scripted agent play these moves, with these further keys in the config.
fn hire(world: &World, moves: Value, keys: &str) {
    let program = program("scripted-agent");
    let (command, folder) = (program.to_str().unwrap(), world.folder.to_str().unwrap());
    // With the folder in its command line, an agent that is left running fails the test.
    world.configure(&format!(
        "builder.agent = [{command:?}, {folder:?}]
         builder.agent_files = {{ '~/script.json' = '../script.json' }}
         sandbox.read = [{command:?}]\n{keys}"
    ));
    fs::write(world.folder.join("script.json"), moves.to_string()).unwrap();
    world.play([]);
}

/// The prompts and the answers that the agent has been given.
fn heard(world: &World) -> Vec<Value> {
    let log = fs::read_to_string(world.state().join("slots/builder-1/home/heard.jsonl"));
    let log = log.unwrap_or_default();
    let lines = log.lines().map(serde_json::from_str);
    lines.map_while(Result::ok).collect()
}

fn writes(path: &str, content: &str) -> Value {
    json!({"write": path, "content": content})
}

/// Each of the builder's steps as its tool, subject, verdict and whether it is verified.
fn outline(world: &World, run: &Value) -> Vec<String> {
    let steps = world.steps(run).into_iter();
    let own = steps.filter(|step| step["role"] == "builder" && step["phase"] == "implement");
    let line = |step: Value| {
        let parts = ["tool", "subject", "verdict", "verified"].map(|key| step[key].to_string());
        parts.join(" ").replace('"', "")
    };
    own.map(line).collect()
}
