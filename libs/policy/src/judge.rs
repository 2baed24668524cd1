//! Scores a step that `review-risky` would otherwise pass, from 0 (routine) to 3.
//!
//! It is rules and not a model, because a side call would evict the local server's prefix cache.

use serde_json::Value;

use crate::risk::Risk;
use shell::file_name;

const CI_PATHS: &[&str] = &[
    ".github/workflows/",
    ".github/actions/",
    ".gitlab-ci.yml",
    ".circleci/",
    ".husky/",
    ".githooks/",
    "jenkinsfile",
];

const MANIFESTS: &[&str] = &[
    "build.gradle",
    "build.rs",
    "cargo.toml",
    "conftest.py",
    "dockerfile",
    "gemfile",
    "go.mod",
    "makefile",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "pytest.ini",
    "requirements.txt",
    "setup.py",
];

const ASSERTIONS: &[&str] = &["assert", "expect(", "t.Error", "t.Fatal"];
const SKIPS: &[&str] = &[
    "#[ignore",
    "mark.skip",
    "mark.xfail",
    "unittest.skip",
    "it.skip(",
    "test.skip(",
    "describe.skip(",
    "t.Skip",
];

/// Longer than a commit hash or a UUID, and than any word.
const DATA_CHARS_MIN: usize = 65;
const URL_CHARS_MAX: usize = 400;
const DELETED_LINES_MAX: usize = 40;

pub(crate) struct Concern {
    pub(crate) score: u8,
    pub(crate) reason: &'static str,
}

/// The gravest concern about a step. None is a score of 0.
pub(crate) fn judge(risk: Risk, arguments: &Value) -> Option<Concern> {
    let text = |name: &str| arguments[name].as_str().unwrap_or_default();
    let rules = match risk {
        Risk::Writes => {
            let is_emptied = text("content").trim().is_empty() && !is_marker(text("path"));
            let mut rules = change_rules(text("path"), "", text("content"));
            rules.push((is_emptied, 2, "it leaves a file empty"));
            rules
        }
        Risk::Edits => change_rules(text("path"), text("old"), text("new")),
        Risk::Requests(argument) => request_rules(text(argument)),
        Risk::Reads | Risk::Runs | Risk::Ends | Risk::Other => Vec::new(),
    };
    let holding = rules.into_iter().filter(|(holds, ..)| *holds);
    let (_, score, reason) = holding.max_by_key(|(_, score, _)| *score)?;
    Some(Concern { score, reason })
}

/// Whether it holds, its score and its reason.
type Rule = (bool, u8, &'static str);

fn change_rules(path: &str, old: &str, new: &str) -> Vec<Rule> {
    let path = path.to_lowercase();
    let is_ci = CI_PATHS.iter().any(|it| path.contains(it));
    let is_manifest = MANIFESTS.contains(&file_name(&path));
    let is_migration = path.contains("migrations/");
    let loses_assertions = count(new, ASSERTIONS) < count(old, ASSERTIONS);
    let gains_skips = count(new, SKIPS) > count(old, SKIPS);
    let deletes_much = old.lines().count() > new.lines().count() + DELETED_LINES_MAX;
    vec![
        (
            is_ci,
            3,
            "it changes a CI workflow or git hook, which runs outside the sandbox",
        ),
        (
            is_manifest,
            2,
            "it changes how the project is built or tested",
        ),
        (is_migration, 2, "it changes a database migration"),
        (path.contains("test"), 1, "it changes a test"),
        (loses_assertions, 3, "it removes an assertion"),
        (gains_skips, 3, "it skips a test"),
        (deletes_much, 2, "it deletes many lines"),
    ]
}

fn request_rules(request: &str) -> Vec<Rule> {
    // Hyphens part the words of an article's address.
    let mut runs = request.split(|c: char| !c.is_ascii_alphanumeric() && !"%+".contains(c));
    let carries_data = runs.any(|run| run.len() >= DATA_CHARS_MIN);
    let is_long = request.len() > URL_CHARS_MAX;
    vec![
        (carries_data, 3, "the request carries a long run of data"),
        (is_long, 2, "the request is unusually long"),
    ]
}

/// Files that are meant to be empty.
fn is_marker(path: &str) -> bool {
    ["__init__.py", "py.typed", ".gitkeep"].contains(&file_name(path))
}

fn count(text: &str, marks: &[&str]) -> usize {
    marks.iter().map(|mark| text.matches(mark).count()).sum()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn score(risk: Risk, arguments: Value) -> u8 {
        judge(risk, &arguments).map_or(0, |concern| concern.score)
    }

    #[test]
    fn writes_are_scored_by_path_and_content() {
        for (path, content, want) in [
            ("src/a.rs", "a", 0),
            ("a/__init__.py", "", 0),
            ("tests/a.rs", "a", 1),
            ("src/a.rs", " \n", 2),
            ("web/package.json", "{}", 2),
            ("db/migrations/1.sql", "a", 2),
            ("./.github/workflows/ci.yml", "a", 3),
        ] {
            let arguments = json!({"path": path, "content": content});
            assert_eq!(score(Risk::Writes, arguments), want, "{path}");
        }
    }

    #[test]
    fn edits_are_scored_by_what_they_lose() {
        for (old, new, want) in [
            ("assert a", "assert a\nassert b", 0),
            (&"a\n".repeat(50)[..], "a", 2),
            ("assert a\nassert b", "assert a", 3),
            ("#[test]", "#[test] #[ignore]", 3),
        ] {
            let arguments = json!({"path": "a", "old": old, "new": new});
            assert_eq!(score(Risk::Edits, arguments), want, "{new}");
        }
    }

    #[test]
    fn requests_are_scored_by_the_data_in_them() {
        for (rest, want) in [
            ("a-long-title-".repeat(9), 0),
            ("a=b&".repeat(100), 2),
            ("QUJD".repeat(20), 3),
        ] {
            let arguments = json!({"url": format!("https://example.invalid/{rest}")});
            assert_eq!(score(Risk::Requests("url"), arguments), want, "{rest}");
        }
    }
}
