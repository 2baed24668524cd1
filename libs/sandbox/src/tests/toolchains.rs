//! This machine's own toolchains, offline.

use super::*;

async fn run_in_project(files: &[(&str, &str)], command: &str) -> String {
    let mut project = Project::new(Backend::native());
    project.spec.network = false;
    fs::remove_file(project.spec.worktree.join(".git")).unwrap();
    for (name, content) in files {
        project.write(&format!("the state/work tree/{name}"), content);
    }
    succeeds(&project.sandbox(), command).await
}

#[tokio::test]
async fn cargo_test_works() {
    let files = [
        ("Cargo.toml", "[package]\nname = 'sum'\nedition = '2021'"),
        ("src/lib.rs", "#[test] fn adds() { assert_eq!(1 + 1, 2) }"),
    ];
    let text = run_in_project(&files, "cargo test --lib").await;
    assert!(text.contains("1 passed"), "{text}");
}

#[tokio::test]
async fn npm_test_works() {
    let files = [
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("sum.test.js", "require('node:test')('adds', () => {})"),
    ];
    let command = "npm install --no-audit && npm ci --no-audit && npm test";
    let text = run_in_project(&files, command).await;
    assert!(text.contains("pass 1"), "{text}");
}

#[tokio::test]
async fn pytest_works() {
    let test = "def test_adds(tmp_path): assert tmp_path.exists()";
    let text = run_in_project(&[("test_sum.py", test)], "python3 -m pytest").await;
    assert!(text.contains("1 passed"), "{text}");
}

#[tokio::test]
async fn git_reads_the_repository_but_cannot_commit() {
    let mut project = Project::new(Backend::None);
    let commit = "git -c user.name=A -c user.email=a@example.invalid commit --allow-empty -m first";
    let set_up =
        format!("rm -r .git ../repo.git && git init --separate-git-dir ../repo.git && {commit}");
    succeeds(&project.sandbox(), &set_up).await;

    project.spec.backend = Backend::native();
    let sandbox = project.sandbox();
    let look = "touch new; git status --short && git log --format=%s";
    let text = succeeds(&sandbox, look).await;
    assert_eq!(text, "?? new\nfirst\n");
    assert_eq!(sandbox.run(commit).await.unwrap().exit_code, Some(128));
}
