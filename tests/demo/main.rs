//! `make demo`: takes a goal to a finished branch and a report, on a small example repository.
//!
//! Usage: `pushloop-demo FOLDER [MODEL_URL [MODEL]]`. Without a URL, the kit's scripted model
//! plays the replies in `replies.json`, which a model wrote from the real requests.

use std::{
    collections::VecDeque,
    env, fs,
    path::Path,
    process::{Command, ExitCode},
};

use pushloop_tests::{FakeModel, call, files_in, git_in, give_up, program, put_file, site};
use serde_json::Value;

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let folder = std::path::absolute(arguments.first().expect("a folder to work in")).unwrap();
    let project = folder.join(format!("shelf-{}", proto::random_hex(2)));
    copy_example(&project);
    // The research phase needs a page to read, and the demo needs no internet.
    let site = site("/isbn13", include_str!("isbn13.html"));
    let page = site.url("/isbn13");
    let recorded = recorded_model(&page);
    let url = arguments.get(1).cloned().unwrap_or_else(|| recorded.url());
    let name = arguments
        .get(2)
        .map(|name| format!("model.name = {name:?}\n"))
        .unwrap_or_default();
    let config = format!(
        "model.url = {url:?}\n{name}web.allow_hosts = [{:?}]\n",
        site.host
    );
    fs::write(project.join("pushloop.toml"), config).unwrap();

    let goal = format!("Accept 13-digit ISBNs too.\nThe rules are at {page}");
    println!("\n$ pushloop run {goal:?}");
    let mut run = Command::new(program("pushloop"));
    run.current_dir(&project)
        .env("PUSHLOOP_HOME", folder.join("state"))
        .args(["run", &goal]);
    let code = run.status().unwrap().code().unwrap_or(1);
    if code == 0 {
        let shown = project.display();
        println!("\n$ git -C {shown} log --all --oneline --stat");
        let log = ["--no-pager", "log", "--all", "--oneline", "--stat"];
        git(&project, &[&log[..], &["--not", "main"]].concat());
    } else if code == 1 && arguments.len() == 2 {
        eprintln!("To choose one of the server's models: make demo MODEL=NAME");
    }
    ExitCode::from(code as u8)
}

fn copy_example(project: &Path) {
    for (path, content) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("demo/project")) {
        put_file(&project.join(path), content);
    }
    git(project, &["init", "--quiet", "--initial-branch=main"]);
    git(project, &["add", "--all"]);
    git(project, &["commit", "-q", "-m", "Check 10-digit ISBNs"]);
}

fn git(project: &Path, arguments: &[&str]) {
    let mut git = git_in(project, "demo");
    assert!(git.args(arguments).status().unwrap().success());
}

fn recorded_model(page: &str) -> FakeModel {
    let replies = include_str!("replies.json").replace("{page}", page);
    let mut replies: VecDeque<Value> = serde_json::from_str(&replies).unwrap();
    let model = FakeModel::start();
    model.answer(move |_| match replies.pop_front() {
        Some(reply) => call(reply["tool"].as_str().unwrap(), reply["arguments"].clone()),
        None => give_up("the recording has ended"),
    });
    model
}
