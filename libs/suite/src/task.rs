//! One task, as its TOML file has it.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    #[serde(skip)]
    pub name: String,
    /// The file's text, by which an edited task is told from the one that was tried.
    #[serde(skip)]
    pub source: String,
    pub goal: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Detected if left out, as in any run.
    pub test_command: Option<String>,
    #[serde(default)]
    pub may_change_tests: Vec<String>,
    pub hidden_command: String,
    pub(crate) repo: Files,
    pub(crate) hidden: Files,
    #[serde(default)]
    pub(crate) solution: Vec<Change>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a folder's path, or a table of paths in quotes and their texts"
)]
pub(crate) enum Files {
    Folder(PathBuf),
    Texts(BTreeMap<String, String>),
}

/// Puts `new` for every `old` in a file, or with no `old` for the whole file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Change {
    pub(crate) path: String,
    pub(crate) old: Option<String>,
    pub(crate) new: String,
}

impl Task {
    /// A folder that the task names is taken from `home`.
    pub(crate) fn parse(name: &str, source: &str, home: &Path) -> Result<Task> {
        let source = source.replace("\r\n", "\n");
        let mut task: Task = toml::from_str(&source).map_err(|error| {
            let before = error.span().and_then(|span| source.get(..span.start));
            let line = before.unwrap_or_default().matches('\n').count() + 1;
            anyhow!("line {line}: {}", error.message())
        })?;
        for (key, text) in [
            ("goal", &task.goal),
            ("hidden_command", &task.hidden_command),
        ] {
            ensure!(!text.trim().is_empty(), "`{key}` is empty; fill it in");
        }
        task.repo.settle(home)?;
        task.hidden.settle(home)?;
        if let (Files::Folder(repo), Files::Folder(hidden)) = (&task.repo, &task.hidden) {
            ensure!(
                !hidden.starts_with(repo),
                "the hidden tests are inside `repo`, where the model would see them; move them out"
            );
        }
        if let Files::Folder(repo) = &task.repo {
            ensure!(
                !home.starts_with(repo),
                "the task's own file is inside `repo`, where the model would see it; move it out"
            );
        }
        for change in &task.solution {
            check_path(&change.path)?;
        }
        Ok(Task {
            name: name.to_owned(),
            source,
            ..task
        })
    }

    /// Where the hidden tests are, if not in the task's own file.
    pub fn hidden_folder(&self) -> Option<&Path> {
        match &self.hidden {
            Files::Folder(folder) => Some(folder),
            Files::Texts(_) => None,
        }
    }
}

impl Files {
    fn settle(&mut self, home: &Path) -> Result<()> {
        match self {
            Files::Texts(texts) => texts.keys().try_for_each(|path| check_path(path)),
            Files::Folder(folder) => {
                let found = home.join(&folder).canonicalize().ok();
                *folder = found.filter(|found| found.is_dir()).ok_or_else(|| {
                    anyhow!("{folder:?} is not a folder; give its path from the task's file")
                })?;
                Ok(())
            }
        }
    }
}

fn check_path(path: &str) -> Result<()> {
    let is_name = |part| matches!(part, Component::Normal(name) if name != ".git");
    ensure!(
        !path.is_empty() && Path::new(path).components().all(is_name),
        "{path:?} is not a file's path in the repository; write it like \"src/main.py\""
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = "goal = 'Add sub'\nhidden_command = 'sh hidden.sh'\n";

    fn refusal(rest: &str) -> String {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(home.path().join("code/secret")).unwrap();
        let home = home.path().canonicalize().unwrap();
        let parsed = Task::parse("sub", &format!("{START}{rest}"), &home);
        parsed.unwrap_err().to_string()
    }

    #[test]
    fn a_mistake_is_named() {
        for (rest, cause) in [
            ("repo = {}\nhiden = {}", "line 4: unknown field `hiden`"),
            ("repo = 'nowhere'\nhidden = {}", "is not a folder"),
            ("repo = {'../a' = ''}\nhidden = {}", "not a file's path"),
            ("repo = {a.py = ''}\nhidden = {}", "paths in quotes"),
            ("repo = 'code'\nhidden = 'code/secret'", "would see them"),
            ("repo = '.'\nhidden = {}", "would see it"),
        ] {
            let refusal = refusal(rest);
            assert!(refusal.contains(cause), "{refusal}");
        }
    }

    #[test]
    fn a_file_saved_on_windows_is_the_same_task() {
        let clean = format!("{START}hidden = {{}}\n[repo]\n'a.sh' = '''\nexit 1\n'''\n");
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let files = |source| {
            let task = Task::parse("sub", source, Path::new("")).unwrap();
            format!("{:?}", task.repo)
        };
        assert_eq!(files(&saved), files(&clean));
    }
}
