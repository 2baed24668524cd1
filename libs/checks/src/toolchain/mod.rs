//! How a project is set up and tested, from the files in a commit.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use repo::Store;
use syntax::{Language, Project, Step, Tools};

use crate::layout::makefile::targets as make_targets;
use crate::layout::role::Role;
use crate::text::any_of;

/// The folders that survive from one clean checkout to the next.
pub const DEFAULT_KEEP: &[&str] = &["target", "node_modules", ".venv"];

/// What a commit's files say about running its tests.
#[derive(Clone, Debug, Default)]
pub struct Toolchain(Project);

fn tools() -> impl Iterator<Item = &'static Tools> {
    Language::families().map(|it| &it.tools)
}

impl Toolchain {
    pub async fn detect(store: &Store, commit: &str) -> anyhow::Result<Self> {
        let paths = BTreeSet::from_iter(store.paths(commit).await?);
        let mut wanted: Vec<&String> = paths.iter().filter(|it| describes_project(it)).collect();
        wanted.extend(tools().flat_map(|it| (it.samples)(&paths)));
        let mut texts = BTreeMap::new();
        for path in wanted {
            if let Some(text) = read_text(store, commit, path).await? {
                texts.insert(path.clone(), text);
            }
        }
        Ok(Self(Project { paths, texts }))
    }

    /// The command that runs the whole suite, in every language that the root has one for.
    pub fn test_command(&self) -> Option<String> {
        let mut commands = Vec::new();
        for tools in tools() {
            commands.extend((tools.test_command)(&self.0, commands.is_empty()));
        }
        if commands.is_empty() {
            return self.make_command();
        }
        Some(commands.join(" && "))
    }

    /// The commands that install the project's dependencies into a clean checkout.
    pub(crate) fn steps(&self) -> Vec<Step> {
        let downloads = tools().filter_map(|it| (it.download)(&self.0));
        let downloads = downloads.map(|command| Step::each_time(command.to_owned()));
        let installs = tools().filter_map(|it| (it.install)(&self.0));
        downloads.chain(installs).collect()
    }

    /// The commands that make build tools forget what an earlier commit built or passed.
    pub(crate) fn forget_results(&self) -> Vec<String> {
        tools()
            .filter_map(|it| (it.forget_results)(&self.0))
            .collect()
    }

    pub(crate) fn uses_cargo(&self) -> bool {
        self.0.paths_named("Cargo.toml").next().is_some()
    }

    /// The files that decide what is installed.
    pub(crate) fn manifests(&self) -> impl Iterator<Item = (&String, &String)> {
        let texts = self.0.texts.iter();
        texts.filter(|(path, _)| describes_project(path))
    }

    fn make_command(&self) -> Option<String> {
        let names = ["GNUmakefile", "makefile", "Makefile"];
        let targets = make_targets(self.0.text(names.into_iter().find(|it| self.0.has(it))?));
        let wanted = ["test", "tests", "check"];
        let target = wanted.iter().find(|it| targets.contains(*it))?;
        Some(format!("make {target}"))
    }
}

fn describes_project(path: &str) -> bool {
    let at_root = !path.contains('/') && Role::of(path) != Role::Source;
    let is_input = any_of!(tools().map(|it| it.inputs)).is_match(path);
    is_input || (at_root && Role::of(path) != Role::Test)
}

pub(crate) async fn read_text(
    store: &Store,
    commit: &str,
    path: &str,
) -> anyhow::Result<Option<String>> {
    let bytes = store.read(commit, path).await?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
