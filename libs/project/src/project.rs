//! The owner's repository, and the files that pushloop reads and writes there.

use std::{
    env, fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, ensure};
use repo::{OwnerRepo, Store};
use secrets::Masker;

use crate::{Config, State, identity, joined, write_atomically};

pub const CONFIG_FILE: &str = "pushloop.toml";
pub const CHARTER_FILE: &str = "CHARTER.md";
pub const RUBRIC_FILE: &str = "RUBRIC.md";

pub const DEFAULT_RUBRIC: &str = include_str!("../templates/RUBRIC.md");

/// What `pushloop init` writes.
pub const STARTER_FILES: [(&str, &str); 3] = [
    (CONFIG_FILE, include_str!("../templates/pushloop.toml")),
    (CHARTER_FILE, include_str!("../templates/CHARTER.md")),
    (RUBRIC_FILE, DEFAULT_RUBRIC),
];

const EXPORTS: [&str; 5] = [
    "/.pushloop/",
    "/LEDGER.md",
    "/DECISIONS.md",
    "/status/",
    "/research/product-source.md",
];

#[derive(Clone)]
pub struct Project {
    repo: OwnerRepo,
    state: State,
    seen: Arc<Mutex<Option<Seen>>>,
}

/// The config file's text when it was last read, and the config then in force.
type Seen = (String, Arc<Config>);

impl Project {
    /// The project that holds `folder`. Its state folder is created on first use.
    pub async fn open(folder: &Path) -> Result<Project> {
        Project::open_in(folder, &identity::home()?).await
    }

    /// For a command that needs settings and no code: a folder outside any repository will do.
    pub async fn open_anywhere(folder: &Path) -> Result<Project> {
        if OwnerRepo::find(folder).await?.is_some() {
            return Project::open(folder).await;
        }
        let state = State::create(&identity::home()?.join("no-repository"))?;
        Ok(Project::new(
            OwnerRepo::absent(&folder.canonicalize()?),
            state,
        ))
    }

    pub(crate) async fn open_in(folder: &Path, home: &Path) -> Result<Project> {
        ensure!(
            !joined::is_joined(folder),
            "this folder builds for a project on another host; run the command there, or \
             `pushloop machine join` here"
        );
        let repo = OwnerRepo::find(folder).await?.with_context(|| {
            let shown = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
            format!(
                "{} is not a git repository; run `git init` and commit, or `pushloop init` for a new project, or name one with -C",
                shown.display()
            )
        })?;
        let state = identity::state_of(repo.git_dir(), home)?;
        repo.exclude(&EXPORTS)?;
        Ok(Project::new(repo, state))
    }

    pub(crate) fn new(repo: OwnerRepo, state: State) -> Project {
        Project {
            repo,
            state,
            seen: Arc::default(),
        }
    }

    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    pub fn repo(&self) -> &OwnerRepo {
        &self.repo
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub async fn store(&self) -> Result<Store> {
        Store::open(&self.state.store()).await
    }

    pub fn exports(&self) -> PathBuf {
        self.root().join(".pushloop")
    }

    pub fn evidence_dir(&self, run_id: &str) -> PathBuf {
        self.exports().join("runs").join(run_id)
    }

    fn owner_file(&self, name: &str) -> Result<Option<String>> {
        match fs::read_to_string(self.root().join(name)) {
            Ok(text) => Ok(Some(text)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).context(format!("cannot read {name}; save it as UTF-8 text")),
        }
    }

    pub fn charter(&self) -> Result<Option<String>> {
        self.owner_file(CHARTER_FILE)
    }

    pub fn rubric(&self) -> Result<String> {
        Ok(self
            .owner_file(RUBRIC_FILE)?
            .unwrap_or_else(|| DEFAULT_RUBRIC.to_owned()))
    }

    pub fn config_text(&self) -> Result<String> {
        Ok(self.owner_file(CONFIG_FILE)?.unwrap_or_default())
    }

    /// The config as the file has it now, or what is wrong with the file.
    pub fn check_config(&self) -> Result<Config> {
        let text = self.config_text()?;
        let config = Config::parse(&text)?;
        let saved = self.state.last_good_config();
        if fs::read_to_string(&saved).ok().as_ref() != Some(&text) {
            write_atomically(&saved, text.as_bytes())?;
        }
        Ok(config)
    }

    /// The config in force: the file's, or the last good one while the file has a mistake.
    pub fn config(&self) -> Arc<Config> {
        let bytes = fs::read(self.root().join(CONFIG_FILE)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, config)) = seen.as_ref().filter(|(before, _)| *before == text) {
            return config.clone();
        }
        let config = Arc::new(self.check_config().unwrap_or_else(|error| {
            tracing::warn!("{error:#} (the last good config stays in force)");
            let saved = fs::read_to_string(self.state.last_good_config()).unwrap_or_default();
            Config::parse(&saved).unwrap_or_default()
        }));
        *seen = Some((text.into_owned(), config.clone()));
        config
    }

    /// Masks every stored secret, and those that the config takes from the environment.
    pub fn masker(&self) -> Masker {
        let config = self.config();
        let keys = config
            .models()
            .into_iter()
            .filter_map(|model| model.api_key_secret);
        let names = keys.chain(config.sandbox.env_passthrough.iter().cloned());
        let from_environment = names.filter_map(|name| Some((name.clone(), env::var(name).ok()?)));
        // If the vault cannot be read, nothing in it reaches a command or a server either.
        let stored = self.state.vault().all().unwrap_or_default();
        Masker::new(stored.into_iter().chain(from_environment))
    }
}
