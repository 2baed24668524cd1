//! Which tasks a suite's name stands for.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use crate::Task;

const ALL: &str = "all";

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../tasks/", $name, ".toml")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = sources![
    "py-basket",
    "py-duration",
    "py-library",
    "py-median",
    "py-pages",
    "py-rename",
    "py-settings",
    "py-stock",
    "js-blog",
    "js-chunk",
    "js-emitter",
    "js-money",
    "js-options",
    "js-priority",
    "js-scores",
    "rs-leap",
    "rs-shop",
    "rs-stack",
    "rs-switch",
    "rs-units",
    "rs-words",
];

pub struct Suite {
    pub tasks: Vec<Task>,
    /// Where the owner's own tasks are.
    pub folder: Option<PathBuf>,
}

impl Suite {
    /// `all` the built-in tasks, those with a tag, or else those in a folder, taken from `here`.
    pub fn named(name: &str, here: &Path) -> Result<Suite> {
        let parse = |&(name, source)| Task::parse(name, source, Path::new(""));
        let mut tasks: Vec<Task> = BUILT_IN.iter().map(parse).collect::<Result<_>>()?;
        let tags: BTreeSet<String> = tasks.iter().flat_map(|task| task.tags.clone()).collect();
        if name == ALL || tags.contains(name) {
            tasks.retain(|task| name == ALL || task.tags.iter().any(|tag| tag == name));
            let folder = None;
            return Ok(Suite { tasks, folder });
        }
        match here.join(name).canonicalize() {
            Ok(folder) if folder.is_dir() => Suite::read(folder),
            _ => bail!(
                "there is no suite or folder {name:?}; give a folder of tasks, or one of: {ALL}, {}",
                Vec::from_iter(tags).join(", ")
            ),
        }
    }

    fn read(folder: PathBuf) -> Result<Suite> {
        let mut tasks = Vec::new();
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // Editors and macOS leave hidden twins of a file beside it.
            let Some(name) = name.strip_suffix(".toml").filter(|it| !it.starts_with('.')) else {
                continue;
            };
            let source = fs::read_to_string(&path).context("save it as UTF-8 text");
            let task = source.and_then(|source| Task::parse(name, &source, &folder));
            tasks.push(task.with_context(|| path.display().to_string())?);
        }
        ensure!(
            !tasks.is_empty(),
            "{} has no tasks; each is a file NAME.toml, as docs/eval.md shows",
            folder.display()
        );
        tasks.sort_by(|a, b| a.name.cmp(&b.name));
        let folder = Some(folder);
        Ok(Suite { tasks, folder })
    }

    /// Keeps the tasks that are named, or all if none is.
    pub fn narrow(&mut self, names: &[String]) -> Result<()> {
        let known: Vec<&str> = self.tasks.iter().map(|task| task.name.as_str()).collect();
        if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
            bail!(
                "the suite has no task {name:?}; it has {}",
                known.join(", ")
            );
        }
        self.tasks
            .retain(|task| names.is_empty() || names.contains(&task.name));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(name: &str) -> usize {
        Suite::named(name, Path::new("")).unwrap().tasks.len()
    }

    #[test]
    fn every_task_is_built_in_with_a_solution_and_a_third_are_held_out() {
        let all = Suite::named(ALL, Path::new("")).unwrap().tasks;
        assert_eq!(all.len(), fs::read_dir("tasks").unwrap().count());
        assert!(all.iter().all(|task| !task.solution.is_empty()));
        assert_eq!(count("held-out") * 3, all.len());
        assert_eq!(count("held-out") + count("tuning"), all.len());
    }
}
