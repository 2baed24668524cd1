//! How a project is set up and tested, from the files in a commit.

mod cargo;
mod node;
mod python;
mod python_packages;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use repo::Store;

use crate::layout::makefile::targets as make_targets;
use crate::layout::role::Role;
use crate::text::file_name;

/// The folders that survive from one clean checkout to the next.
pub const DEFAULT_KEEP: &[&str] = &["target", "node_modules", ".venv"];

/// Enough test files to tell pytest's style from unittest's.
const SAMPLED_TESTS_MAX: usize = 20;

/// What a commit's files say about running its tests.
#[derive(Clone, Debug, Default)]
pub struct Toolchain {
    paths: BTreeSet<String>,
    texts: BTreeMap<String, String>,
}

pub(crate) struct Step {
    pub command: String,
    /// All that it makes is in `node_modules` or `.venv`, so it need not run while those last.
    pub lasts: bool,
}

impl Toolchain {
    pub async fn detect(store: &Store, commit: &str) -> anyhow::Result<Self> {
        let paths = BTreeSet::from_iter(store.paths(commit).await?);
        let mut wanted: Vec<&String> = paths.iter().filter(|it| describes_project(it)).collect();
        wanted.extend(python::test_files(&paths).take(SAMPLED_TESTS_MAX));
        let mut texts = BTreeMap::new();
        for path in wanted {
            if let Some(text) = read_text(store, commit, path).await? {
                texts.insert(path.clone(), text);
            }
        }
        Ok(Self { paths, texts })
    }

    /// The command that runs the whole suite, in every language that the root has one for.
    pub fn test_command(&self) -> Option<String> {
        let go = self.has("go.mod").then(|| "go test ./...".to_owned());
        let suites = [cargo::test_command(self), node::test_command(self), go];
        let mut commands: Vec<String> = suites.into_iter().flatten().collect();
        // A few Python scripts do not make a Python project of another one.
        if commands.is_empty() || python::has_manifest(self) {
            commands.extend(python::test_command(self));
        }
        if commands.is_empty() {
            return self.make_command();
        }
        Some(commands.join(" && "))
    }

    /// The commands that install the project's dependencies into a clean checkout.
    pub fn setup(&self) -> Vec<String> {
        self.steps().into_iter().map(|step| step.command).collect()
    }

    pub(crate) fn steps(&self) -> Vec<Step> {
        let mut downloads = Vec::new();
        if self.has("Cargo.toml") {
            downloads.push("cargo fetch".to_owned());
        }
        if self.text("go.mod").contains("require") && !self.has("vendor/modules.txt") {
            downloads.push("go mod download".to_owned());
        }
        let mut steps: Vec<Step> = downloads.into_iter().map(Step::each_time).collect();
        steps.extend(node::setup(self));
        steps.extend(python_packages::setup(self));
        steps
    }

    /// The commands that make build tools forget what an earlier commit built or passed.
    pub(crate) fn forget_results(&self) -> Vec<String> {
        let mut commands = cargo::forget_own_builds(self);
        if self.paths.iter().any(|path| file_name(path) == "go.mod") {
            commands.push("go clean -testcache".to_owned());
        }
        commands
    }

    pub(crate) fn uses_cargo(&self) -> bool {
        self.paths
            .iter()
            .any(|path| file_name(path) == "Cargo.toml")
    }

    /// The files that decide what is installed.
    pub(crate) fn manifests(&self) -> impl Iterator<Item = (&String, &String)> {
        self.texts
            .iter()
            .filter(|(path, _)| describes_project(path))
    }

    fn make_command(&self) -> Option<String> {
        let names = ["GNUmakefile", "makefile", "Makefile"];
        let targets = make_targets(self.text(names.into_iter().find(|it| self.has(it))?));
        let target = ["test", "tests", "check"]
            .into_iter()
            .find(|it| targets.contains(it))?;
        Some(format!("make {target}"))
    }

    fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    /// Empty if there is no such file.
    fn text(&self, path: &str) -> &str {
        let text = self.texts.get(path).map_or("", String::as_str);
        text.trim_start_matches('\u{feff}')
    }
}

impl Step {
    pub(crate) fn each_time(command: String) -> Self {
        Self {
            command,
            lasts: false,
        }
    }
}

fn describes_project(path: &str) -> bool {
    let is_lock = matches!(
        path,
        "package-lock.json" | "npm-shrinkwrap.json" | "yarn.lock" | "pnpm-lock.yaml"
    );
    let at_root = !path.contains('/') && Role::of(path) != Role::Source;
    let is_requirements = path.ends_with(".txt") && path.contains("requirements");
    let is_test = Role::of(path) == Role::Test && !is_requirements;
    (is_lock || at_root || is_requirements || file_name(path) == "Cargo.toml") && !is_test
}

pub(crate) async fn read_text(
    store: &Store,
    commit: &str,
    path: &str,
) -> anyhow::Result<Option<String>> {
    let bytes = store.read(commit, path).await?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
