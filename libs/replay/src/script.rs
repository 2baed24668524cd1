//! What a replay's services are told.

use std::path::{Path, PathBuf};

use regex::{Captures, regex};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Attempt;

/// One run's part of a replay.
#[derive(Debug, Deserialize, Serialize)]
pub struct Script {
    /// Those that took a step, in order.
    pub attempts: Vec<Attempt>,
    /// Stop after this step.
    pub until: Option<usize>,
    /// Each commit that the run landed, with the tree that tells its twin in the replay.
    pub landed: Vec<(String, String)>,
}

impl Script {
    /// Why a replay ends when a model is called for that the run did not call at that point.
    pub const OUT_OF_ORDER: &str = "the recording has no reply for this turn";

    /// Where a throwaway project's state folder has it. No other project has this file.
    pub fn path(state: &Path) -> PathBuf {
        state.join("script.json")
    }
}

/// A call's arguments, with the run's workspace and commits exchanged for the replay's. What a
/// call writes is left alone.
pub fn relocate(arguments: &Value, workspace: &Path, commits: &[(String, String)]) -> Value {
    let mut arguments = arguments.clone();
    for key in ["command", "path"] {
        if let Some(Value::String(text)) = arguments.get_mut(key) {
            *text = with_commits(&with_workspace(text, workspace), commits);
        }
    }
    arguments
}

/// A workspace's path, in quotes if it has a space.
fn with_workspace(text: &str, workspace: &Path) -> String {
    let recorded = regex!(
        r#"(?x)
        (?: (?<quote>["']) /[^"'\n]*? | /(?:[^\s"'\\:=]|\\\ |Application\ )*? )
        /slots/(?:builder|critic)-\d+(?:-scratch)?\b"#
    );
    let replace = |found: &Captures| {
        let quote = found.name("quote").map_or("", |quote| quote.as_str());
        let path = workspace.display().to_string();
        match found[0].contains("\\ ") {
            true => path.replace(' ', "\\ "),
            false => format!("{quote}{path}"),
        }
    };
    recorded.replace_all(text, replace).into_owned()
}

fn with_commits(text: &str, commits: &[(String, String)]) -> String {
    let hash = regex!(r"\b[0-9a-f]{7,40}\b");
    let replace = |found: &Captures| {
        let twin = commits.iter().find(|(then, _)| then.starts_with(&found[0]));
        let twin = twin.and_then(|(_, now)| now.get(..found[0].len()));
        twin.unwrap_or(&found[0]).to_owned()
    };
    hash.replace_all(text, replace).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_command_follows_its_workspace_and_commits_and_content_does_not() {
        let commits = [("abcdef012345".to_owned(), "999999999999".to_owned())];
        for (then, now) in [
            (
                "cd /a/b/slots/builder-2/tree && ls /usr",
                "cd /n w/tree && ls /usr",
            ),
            (
                "ls /usr '/a b/slots/critic-1-scratch/tree/c'",
                "ls /usr '/n w/tree/c'",
            ),
            (r"cd /a\ b/slots/builder-1/tree", r"cd /n\ w/tree"),
            ("git diff abcdef0 abcdef1", "git diff 9999999 abcdef1"),
        ] {
            let arguments = json!({"command": then, "content": then});
            let want = json!({"command": now, "content": then});
            assert_eq!(relocate(&arguments, Path::new("/n w"), &commits), want);
        }
    }
}
