//! Leaves a commit checked out, clean and with its dependencies installed.

use std::collections::BTreeMap;
use std::env::home_dir;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use regex::regex;
use repo::Store;
use sandbox::Sandbox;
use syntax::{Language, Step};

use super::Checkout;
use crate::chore::chore;
use crate::text::quote;
use crate::toolchain::{DEFAULT_KEEP, Toolchain};
use crate::trial::Trial;

/// The kept folders that only setup should write.
const INSTALLED: [&str; 2] = ["node_modules", ".venv"];

/// The caches that tools keep among installed packages.
const FORGET_CACHES: &str = "rm -rf node_modules/.cache node_modules/.vite node_modules/.vite-temp";

/// What an earlier command may have left in the private home to steer any language's tools.
const HOME_SETTINGS: [&str; 8] = [
    ".local/lib",
    ".local/bin",
    ".config",
    ".gitconfig",
    ".bashrc",
    ".bash_profile",
    ".profile",
    "Library/Application Support",
];

const DIGEST_INSTALLED: &str = r"command -v tar >/dev/null &&
find . \( -path '*/node_modules*' -o -path '*/.venv*' \) ! -type d -print0 |
  tar --null -cf - -T - 2>/dev/null | { sha256sum 2>/dev/null || shasum -a 256; }";

const LIST_UNTRACKED: &str = "git ls-files --others --directory --no-empty-directory \
    -x node_modules -x .venv -x /target -x __pycache__";

/// When the steps run that do not last by themselves.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setup {
    Never,
    /// Unless all they left last time was installed packages and their metadata.
    IfItBuilds,
    Again,
}

/// What setup last left in each checkout. It is in memory because a command can write the rest.
static SEALS: Mutex<BTreeMap<PathBuf, Seal>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
struct Seal {
    inputs: u64,
    digest: String,
    /// What else setup left, as patterns to keep. `None` if some of it may be built from the code.
    metadata: Option<Vec<String>>,
}

/// The command as checks run it: with the project's `.venv`, if it has one, first on `PATH`.
pub fn with_project_tools(command: &str) -> String {
    let activate = r#"export VIRTUAL_ENV="$PWD/.venv" PATH="$PWD/.venv/bin:$PATH""#;
    format!("export PYTHONDONTWRITEBYTECODE=1; if [ -d .venv/bin ]; then {activate}; fi; {command}")
}

/// Installs the dependencies of `commit`, which is checked out in the sandbox's worktree.
/// `setup` is `checks.setup`; without it the steps are detected.
pub async fn prepare(
    store: &Store,
    commit: &str,
    sandbox: &Sandbox,
    setup: Option<&[String]>,
) -> Result<(), String> {
    let attempt = async {
        let toolchain = Toolchain::detect(store, commit).await?;
        run_steps(sandbox, steps(&toolchain, setup)).await
    };
    match attempt.await {
        Ok(None) => Ok(()),
        Ok(Some(failed)) => Err(format!("{}\n{}", failed.ending(), failed.excerpt())),
        Err(error) => Err(format!("{error:#}")),
    }
}

impl Checkout<'_> {
    /// Like `clean`, but it trusts what is built and installed, if the manifests are the same.
    pub(super) async fn switch(&self, commit: &str) -> Result<Option<Trial>> {
        let toolchain = Toolchain::detect(self.store, commit).await?;
        let mut steps = steps(&toolchain, self.setup);
        let seal = self.seal_for(inputs(&toolchain, &steps));
        if !steps.is_empty() && seal.is_none() {
            return self.clean(commit, Setup::Again).await;
        }
        let metadata = seal.and_then(|seal| seal.metadata);
        steps.retain(|step| !step.lasts && metadata.is_none());
        let keep = [self.kept(&toolchain), metadata.unwrap_or_default()].concat();
        self.worktree.reset(commit, &keep).await?;
        run_steps(self.sandbox, steps).await
    }

    fn seal_for(&self, inputs: u64) -> Option<Seal> {
        let seal = seals().get(self.worktree.path()).cloned();
        seal.filter(|seal| seal.inputs == inputs)
    }

    fn kept(&self, toolchain: &Toolchain) -> Vec<String> {
        let mut keep = self.keep.to_vec();
        if keep == DEFAULT_KEEP && !toolchain.uses_cargo() {
            keep.retain(|name| name != "target");
        }
        keep
    }

    /// Leaves the commit checked out and set up. Returns the setup step that failed, if one did.
    pub(crate) async fn clean(&self, commit: &str, setup: Setup) -> Result<Option<Trial>> {
        let toolchain = Toolchain::detect(self.store, commit).await?;
        let mut steps = steps(&toolchain, self.setup);
        let inputs = inputs(&toolchain, &steps);
        let seal = self.seal_for(inputs);
        let metadata = seal.as_ref().and_then(|seal| seal.metadata.clone());
        let metadata = metadata.filter(|_| setup == Setup::IfItBuilds);
        let mut keep = self.kept(&toolchain);
        self.sandbox.end_background().await;
        let with_metadata = [keep.clone(), metadata.clone().unwrap_or_default()].concat();
        self.worktree.reset(commit, &with_metadata).await?;
        let mut forget = toolchain.forget_results();
        forget.push(FORGET_CACHES.to_owned());
        forget.push(forget_settings(&home_dir().unwrap_or_default()));
        let forget = Vec::from_iter(forget.iter().map(|it| format!("({it})"))).join(" && ");
        chore(self.sandbox, "clear what an earlier command left", &forget).await?;

        let path = self.worktree.path();
        if seal.is_some() && seal.map(|seal| seal.digest) == self.digest().await? {
            steps.retain(|step| !step.lasts && metadata.is_none());
        } else {
            seals().remove(path);
            keep.retain(|name| !INSTALLED.iter().any(|installed| name.contains(installed)));
            self.worktree.reset(commit, &keep).await?;
        }
        if setup == Setup::Never || steps.is_empty() {
            return Ok(None);
        }
        seals().remove(path);
        let failed = run_steps(self.sandbox, steps).await?;
        if failed.is_none()
            && let Some(digest) = self.digest().await?
        {
            let metadata = self.metadata().await?;
            let seal = Seal {
                inputs,
                digest,
                metadata,
            };
            seals().insert(path.to_owned(), seal);
        }
        Ok(failed)
    }

    async fn digest(&self) -> Result<Option<String>> {
        let output = self.sandbox.run(DIGEST_INSTALLED).await?;
        Ok((output.exit_code == Some(0)).then_some(output.text))
    }

    /// The owner's own steps may do anything, so nothing is assumed of those.
    async fn metadata(&self) -> Result<Option<Vec<String>>> {
        let output = self.sandbox.run(LIST_UNTRACKED).await?;
        let is_metadata = regex!(r"^[\w./-]*(\.egg-info/|_version\.py|Cargo\.lock|\.npmignore)$");
        let paths = output.text.lines();
        let is_all =
            output.exit_code == Some(0) && paths.clone().all(|it| is_metadata.is_match(it));
        Ok((is_all && self.setup.is_none()).then(|| paths.map(|it| format!("/{it}")).collect()))
    }
}

/// The owner can pass their own `HOME` through, and then it is not ours to clean.
pub(crate) fn forget_settings(owners_home: &Path) -> String {
    let owners_home = quote(&owners_home.to_string_lossy());
    let own = Language::families().flat_map(|it| it.tools.home_settings);
    let paths = Vec::from_iter(own.chain(&HOME_SETTINGS).map(|it| quote(it))).join(" ");
    // Links go first, so that nothing is removed through one.
    format!(
        r#"[ "$HOME" -ef {owners_home} ] && exit 0
cd "${{HOME:?}}" || exit
for path in {paths}; do [ ! -L "${{path%%/*}}" ] || rm "${{path%%/*}}" || exit; done
rm -rf {paths}"#
    )
}

fn seals() -> MutexGuard<'static, BTreeMap<PathBuf, Seal>> {
    SEALS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn steps(toolchain: &Toolchain, setup: Option<&[String]>) -> Vec<Step> {
    match setup {
        Some(commands) => commands.iter().cloned().map(Step::each_time).collect(),
        None => toolchain.steps(),
    }
}

fn inputs(toolchain: &Toolchain, steps: &[Step]) -> u64 {
    let mut hasher = DefaultHasher::new();
    toolchain.manifests().for_each(|it| it.hash(&mut hasher));
    steps.iter().for_each(|step| step.command.hash(&mut hasher));
    hasher.finish()
}

/// Stops at the first step that fails, and returns it.
async fn run_steps(sandbox: &Sandbox, steps: Vec<Step>) -> Result<Option<Trial>> {
    for step in steps {
        let output = sandbox.run(&with_project_tools(&step.command)).await?;
        if output.exit_code != Some(0) {
            return Ok(Some(Trial {
                failed_setup: Some(step.command),
                ..Trial::new(output)
            }));
        }
    }
    Ok(None)
}
