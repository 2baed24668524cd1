//! Leaves a commit checked out, clean and with its dependencies installed.

use std::collections::BTreeMap;
use std::env::home_dir;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use repo::Store;
use sandbox::Sandbox;

use super::Checkout;
use crate::excerpt::{FINDING_BYTES, excerpt};
use crate::text::quote;
use crate::toolchain::{DEFAULT_KEEP, Step, Toolchain};
use crate::trial::Trial;

/// The kept folders that only setup should write.
const INSTALLED: [&str; 2] = ["node_modules", ".venv"];

/// The caches that tools keep among installed packages.
const FORGET_CACHES: &str = "rm -rf node_modules/.cache node_modules/.vite node_modules/.vite-temp";

/// What an earlier command may have left in the private home to steer tools. Links go first, so
/// that nothing is removed through one.
const FORGET_SETTINGS: &str = r#"cd "${HOME:?}" || exit
for folder in .cargo .local Library; do [ -L $folder ] && rm $folder; done
rm -rf .cargo/config .cargo/config.toml .local/lib .local/bin .config \
  .npmrc .yarnrc .yarnrc.yml .node_modules .node_libraries .pip .pydistutils.cfg .gitconfig \
  .bashrc .bash_profile .profile Library/Python 'Library/Application Support'"#;

const DIGEST_INSTALLED: &str = r"command -v tar >/dev/null &&
find . \( -path '*/node_modules*' -o -path '*/.venv*' \) ! -type d -print0 |
  tar --null -cf - -T - 2>/dev/null | { sha256sum 2>/dev/null || shasum -a 256; }";

/// What setup last left in each checkout. It is in memory because a command can write the rest.
static SEALS: Mutex<BTreeMap<PathBuf, Seal>> = Mutex::new(BTreeMap::new());

#[derive(PartialEq)]
struct Seal {
    inputs: u64,
    digest: String,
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
        Ok(Some(failed)) => Err(format!(
            "{}\n{}",
            failed.ending(),
            excerpt(&failed.output.text, FINDING_BYTES)
        )),
        Err(error) => Err(format!("{error:#}")),
    }
}

impl Checkout<'_> {
    /// Like `clean`, but it trusts what is built and installed, if the manifests are the same.
    pub(super) async fn switch(&self, commit: &str) -> Result<Option<Trial>> {
        let toolchain = Toolchain::detect(self.store, commit).await?;
        let mut steps = steps(&toolchain, self.setup);
        let sealed = seals().get(self.worktree.path()).map(|seal| seal.inputs);
        if !steps.is_empty() && sealed != Some(inputs(&toolchain, &steps)) {
            return self.clean(commit, true).await;
        }
        self.worktree.reset(commit, &self.kept(&toolchain)).await?;
        steps.retain(|step| !step.lasts);
        run_steps(self.sandbox, steps).await
    }

    fn kept(&self, toolchain: &Toolchain) -> Vec<String> {
        let mut keep = self.keep.to_vec();
        if keep == DEFAULT_KEEP && !toolchain.uses_cargo() {
            keep.retain(|name| name != "target");
        }
        keep
    }

    /// Leaves the commit checked out and set up. Returns the setup step that failed, if one did.
    pub(crate) async fn clean(&self, commit: &str, needs_setup: bool) -> Result<Option<Trial>> {
        let toolchain = Toolchain::detect(self.store, commit).await?;
        let mut keep = self.kept(&toolchain);
        self.sandbox.end_background().await;
        self.worktree.reset(commit, &keep).await?;
        let mut forget = toolchain.forget_results();
        forget.push(FORGET_CACHES.to_owned());
        forget.push(forget_settings(&home_dir().unwrap_or_default()));
        self.sandbox.run(&forget.join("\n")).await?;

        let mut steps = steps(&toolchain, self.setup);
        let inputs = inputs(&toolchain, &steps);
        let found = self.seal(inputs).await?;
        let path = self.worktree.path();
        if found.is_some() && seals().get(path) == found.as_ref() {
            steps.retain(|step| !step.lasts);
        } else {
            seals().remove(path);
            keep.retain(|name| !INSTALLED.iter().any(|installed| name.contains(installed)));
            self.worktree.reset(commit, &keep).await?;
        }
        if !needs_setup || steps.is_empty() {
            return Ok(None);
        }
        seals().remove(path);
        let failed = run_steps(self.sandbox, steps).await?;
        if failed.is_none()
            && let Some(seal) = self.seal(inputs).await?
        {
            seals().insert(path.to_owned(), seal);
        }
        Ok(failed)
    }

    async fn seal(&self, inputs: u64) -> Result<Option<Seal>> {
        let output = self.sandbox.run(DIGEST_INSTALLED).await?;
        let digest = output.text;
        Ok((output.exit_code == Some(0)).then_some(Seal { inputs, digest }))
    }
}

/// The owner can pass their own `HOME` through, and then it is not ours to clean.
pub(crate) fn forget_settings(owners_home: &Path) -> String {
    let owners_home = quote(&owners_home.to_string_lossy());
    format!("[ \"$HOME\" -ef {owners_home} ] && exit\n{FORGET_SETTINGS}")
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
    toolchain
        .manifests()
        .for_each(|file| file.hash(&mut hasher));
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
