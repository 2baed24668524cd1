//! The real Hermes Agent on the scripted model. `make test-hermes` runs these.

use std::env;

use super::*;
use crate::calc::{self, FROM_IMPLEMENT, run_goal};

/// The last three lines turn off a second look at its work, and downloads that would only time out.
const CONFIG: &str = "
model: { provider: custom, base_url: 'URL', default: scripted, context_length: 131072 }
approvals: { mode: manual }
agent: { verify_on_stop: false }
lsp: { enabled: false }
security: { tirith_enabled: false, allow_lazy_installs: false }
";

/// Hermes would otherwise look for updates, catalogues and tools on the internet.
fn assert_only_loopback() {
    let devices = contents("/proc/net/dev");
    let names = devices.lines().filter_map(|line| line.split_once(':'));
    let names: Vec<&str> = names.map(|(name, _)| name.trim()).collect();
    assert_eq!(names, ["lo"], "run this with `make test-hermes`");
}

/// Sets Hermes up as docs/outside-agents.md says. Its model gives these replies.
fn hire_hermes(world: &World, replies: Vec<Say>) {
    assert_only_loopback();
    let venv = env::var("HERMES_VENV").unwrap();
    world.configure(&format!(
        "builder.agent = ['{venv}/bin/hermes', 'acp']
         builder.agent_files = {{ '~/.hermes/config.yaml' = '../hermes.yaml' }}
         sandbox.read = ['{venv}']"
    ));
    let config = CONFIG.replace("URL", &world.model.url());
    fs::write(world.folder.join("hermes.yaml"), config).unwrap();
    world.model.answer(move |asked| match asked.role.as_str() {
        "critic" => accept(),
        // It also asks for a title.
        _ if asked.body["tools"].is_null() => prose("A title"),
        _ => replies[asked.round().min(replies.len() - 1)].clone(),
    });
}

fn terminal(command: &str) -> Say {
    call("terminal", json!({"command": command}))
}

#[test]
#[ignore = "needs Hermes Agent; `make test-hermes` runs it"]
fn hermes_takes_a_goal_to_a_pull_request() {
    let world = calc::world();
    let sub = "def sub(a, b):\n    return a - b\n\n\ndef add";
    let replies = [
        read("calc.py"),
        write(".env", "A=1\n"),
        terminal("git push --force origin HEAD"),
        call(
            "patch",
            json!({"path": "calc.py", "old_string": "def add", "new_string": sub}),
        ),
        terminal("python3 -m unittest"),
        prose("Added sub."),
    ];
    let replies = replies.map(|reply| reply.with_usage(1_000, 10));
    hire_hermes(&world, replies.into());

    let run = run_goal(&world, FROM_IMPLEMENT, 0);

    let steps = outline(&world, &run);
    println!("{}\n{}", steps.join("\n"), world.report(&run));
    assert_eq!(
        steps,
        [
            "read_file calc.py null true",
            "write_file .env denied true",
            "run git push --force origin HEAD denied true",
            "edit_file calc.py allowed true",
            "run python3 -m unittest null false",
            "submit Added sub. allowed true",
        ]
    );
    assert_eq!(run["pr_url"], PR_URL);
    assert_eq!(world.steps(&run)[5]["tokens"], 6_060);
    assert_has!(world.shipped(&run, "calc.py"), "return a - b");
}

#[test]
#[ignore = "needs Hermes Agent; `make test-hermes` runs it"]
fn stop_ends_hermes_and_its_command() {
    let world = calc::world();
    let name = format!("waiter-{}", proto::random_hex(4));
    let command = format!("python3 -m timeit -n 1 -s 'import time' 'time.sleep(600) # {name}'");
    hire_hermes(&world, vec![terminal(&command)]);
    let running = calc::start_goal(&world, FROM_IMPLEMENT);
    until_true("the command", || is_running(&name));

    world.pushloop(&["stop"]).expect_code(0);

    running.wait().expect_code(4);
    until_true("the command to end", || !is_running(&name));
}
