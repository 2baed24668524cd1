//! Real git, the real sandbox and real test runners, on tiny projects.

mod changes;
mod checkouts;
mod failing;
mod go;
mod grades;
mod javascript;
mod kinds;
mod python;
mod runners;
mod rust;
mod scripts;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use proto::{Check, Grade, Outcome, Proof};
use repo::{Edit, Store, Worktree};
use sandbox::{Backend, Sandbox, Spec};
use tempfile::TempDir;
use web::Fetcher;

use crate::toolchain::read_text;
use crate::{DEFAULT_KEEP, Examination, Examiner, Observed, Records, Submission};

#[derive(Clone, Copy)]
enum Step<'a> {
    Write(&'a str, &'a str),
    Append(&'a str, &'a str),
    Replace(&'a str, &'a str, &'a str),
    Delete(&'a str),
}

struct Board;

impl Records for Board {
    async fn fetched(&self, urls: &[String]) -> anyhow::Result<Vec<String>> {
        let fetched = urls.iter().filter(|url| *url == "https://read.test/page");
        Ok(fetched.cloned().collect())
    }

    async fn proved_cards(&self, kind: &str) -> anyhow::Result<u32> {
        Ok(if kind == "demo" { 2 } else { 0 })
    }
}

struct Project {
    _folder: TempDir,
    store: Store,
    worktree: Worktree,
    spec: Spec,
    sandbox: Sandbox,
    fetcher: Fetcher,
    keep: Vec<String>,
    setup: Option<Vec<String>>,
    tip: String,
    checks: Vec<Check>,
    may_change_tests: Vec<String>,
    test_changes: &'static str,
    tolerate_failing: bool,
    goal: Option<&'static str>,
    mutation_time: Duration,
}

impl Project {
    async fn new(check: &str, files: &[Step<'_>]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("my state");
        let store = Store::open(&root.join("store.git")).await.unwrap();
        let worktree = store.worktree("critic", &root.join("tree")).unwrap();
        let spec = Spec {
            backend: Backend::native(),
            worktree: worktree.path().to_owned(),
            home: root.join("slot/home"),
            temp: root.join("slot/temp"),
            read_only: vec![store.path().to_owned(), runners()],
            hidden: Vec::new(),
            network: false,
            env: Vec::new(),
            masker: secrets::Masker::default(),
            timeout: Duration::from_secs(300),
        };
        let mut project = Self {
            tip: empty_commit(&store),
            sandbox: Sandbox::new(spec.clone()).unwrap(),
            fetcher: Fetcher::new(&["127.0.0.1".to_owned()]).unwrap(),
            keep: DEFAULT_KEEP.iter().map(|name| name.to_string()).collect(),
            setup: None,
            checks: vec![notation::parse(check).unwrap()],
            may_change_tests: Vec::new(),
            test_changes: "",
            tolerate_failing: false,
            goal: None,
            mutation_time: Duration::ZERO,
            _folder: folder,
            store,
            worktree,
            spec,
        };
        project.land(files).await;
        project
    }

    fn check(&mut self, check: &str) -> &mut Self {
        self.checks = vec![notation::parse(check).unwrap()];
        self
    }

    async fn land(&mut self, steps: &[Step<'_>]) {
        self.tip = self.commit(steps).await;
    }

    async fn commit(&self, steps: &[Step<'_>]) -> String {
        let mut commit = self.store.overlay(&self.tip, &[]).await.unwrap();
        for step in steps {
            let (Step::Write(path, _)
            | Step::Append(path, _)
            | Step::Replace(path, ..)
            | Step::Delete(path)) = *step;
            let old = read_text(&self.store, &commit, path)
                .await
                .unwrap()
                .unwrap_or_default();
            let new = match *step {
                Step::Write(_, text) => Some(text.to_owned()),
                Step::Append(_, text) => Some(old + text),
                Step::Replace(_, from, to) => {
                    assert!(old.contains(from), "{path} lacks {from}");
                    Some(old.replacen(from, to, 1))
                }
                Step::Delete(_) => None,
            };
            let path = path.to_owned();
            let edit = match new.map(String::into_bytes) {
                Some(content) => Edit::Write { path, content },
                None => Edit::Remove { path },
            };
            commit = self.store.overlay(&commit, &[edit]).await.unwrap();
        }
        commit
    }

    fn examiner(&self) -> Examiner<'_, Board> {
        Examiner {
            store: &self.store,
            worktree: &self.worktree,
            sandbox: &self.sandbox,
            fetcher: &self.fetcher,
            records: &Board,
            setup: self.setup.as_deref(),
            keep: &self.keep,
            mutation_time: Some(self.mutation_time),
        }
    }

    async fn observe(&self, check: &str) -> Observed {
        let checks = [notation::parse(check).unwrap()];
        let observed = sendable(self.examiner().observe(&self.tip, &checks)).await;
        observed.unwrap().remove(0)
    }

    async fn examine(&self, steps: &[Step<'_>]) -> Examination {
        let submission = Submission {
            tip: &self.tip,
            candidate: &self.commit(steps).await,
            checks: &self.checks,
            may_change_tests: &self.may_change_tests,
            test_changes: self.test_changes,
            tolerate_failing: self.tolerate_failing,
            goal: self.goal,
        };
        sendable(self.examiner().examine(&submission))
            .await
            .unwrap()
    }

    /// Each cheat must fool the check itself, and bounce with a finding that has the text.
    async fn catches(&self, cheats: &[(&str, &[Step<'_>])]) {
        for (row, (text, steps)) in cheats.iter().enumerate() {
            let examination = self.examine(steps).await;
            let findings = examination.findings.join("\n");
            assert!(
                examination.observed[0].result.exit_code == Some(0),
                "row {row} fools nothing: {findings}"
            );
            assert_eq!(examination.outcome, Outcome::Failed, "row {row}: {text}");
            assert!(findings.contains(text), "row {row}: {findings}");
            assert!(
                examination.findings.iter().all(|it| it.len() < 3200),
                "{findings}"
            );
        }
    }

    async fn accepts(&self, steps: &[Step<'_>]) -> Examination {
        let examination = self.examine(steps).await;
        assert_eq!(
            examination.outcome,
            Outcome::Passed,
            "{}",
            examination.findings.join("\n")
        );
        examination
    }

    async fn grades(&self, grade: Grade, steps: &[Step<'_>]) -> Proof {
        let proof = self.accepts(steps).await.proof.unwrap();
        assert_eq!(proof.grade(), grade, "{proof:#?}");
        proof
    }

    /// The lines that tests have added to `$HOME/log`, which is then emptied.
    fn take_log(&self) -> Vec<String> {
        let path = self.spec.home.join("log");
        let log = std::fs::read_to_string(&path).unwrap_or_default();
        std::fs::write(path, "").unwrap();
        log.lines().map(str::to_owned).collect()
    }
}

/// Where `ops/install-tools.sh test` puts Jest, Vitest, Mocha and tape.
fn runners() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    root.canonicalize().unwrap().join("tests/runners")
}

fn sendable<T: Send>(future: T) -> T {
    future
}

fn empty_commit(store: &Store) -> String {
    let script = "git -c user.name=a -c user.email=a@localhost commit-tree -m start $(git mktree)";
    let mut shell = Command::new("sh");
    let output = shell
        .args(["-c", script])
        .env("GIT_DIR", store.path())
        .output();
    String::from_utf8(output.unwrap().stdout)
        .unwrap()
        .trim()
        .to_owned()
}
