//! The account that runs pushloop, and the toolchains that it has installed.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// Variables that locate a toolchain, each with its default place in the owner's home. They are
/// set inside the sandbox, where `$HOME` would lead elsewhere.
const LOCATED_TOOLCHAINS: &[(&str, Option<&str>)] = &[
    ("RUSTUP_HOME", Some(".rustup")),
    ("PYENV_ROOT", Some(".pyenv")),
    ("NVM_DIR", Some(".nvm")),
    ("VOLTA_HOME", Some(".volta")),
    ("RBENV_ROOT", Some(".rbenv")),
    ("ASDF_DATA_DIR", Some(".asdf")),
    ("MISE_DATA_DIR", Some(".local/share/mise")),
    ("VIRTUAL_ENV", None),
    ("CONDA_PREFIX", None),
    ("GOROOT", None),
    ("JAVA_HOME", None),
];

/// Found through `PATH`. Never a whole `.cargo`, `.local` or `.gradle`: those hold credentials.
const HOME_TOOLCHAINS: &[&str] = &[
    ".bun/bin",
    ".cargo/bin",
    ".deno/bin",
    ".local/bin",
    ".local/go",
    ".local/lib",
    ".local/pipx/venvs",
    ".local/share/fnm",
    ".local/share/pipx/venvs",
    ".local/share/pnpm",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".nix-profile",
    ".npm-global/bin",
    ".npm-global/lib",
    ".sdkman/candidates",
    "anaconda3",
    "go/bin",
    "miniconda3",
    "miniforge3",
    "sdk",
];

const CERTIFICATE_VARIABLES: &[&str] = &[
    "CARGO_HTTP_CAINFO",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NIX_SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

pub(crate) struct Owner {
    pub(crate) home: Option<PathBuf>,
    pub(crate) variables: BTreeMap<OsString, OsString>,
}

impl Owner {
    pub(crate) fn current() -> Self {
        Self {
            home: std::env::home_dir(),
            variables: std::env::vars_os().collect(),
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.variables.get(OsStr::new(name))?;
        (!value.is_empty()).then_some(value)
    }

    /// The variables that name a toolchain or certificates which exist.
    pub(crate) fn locations(&self) -> Vec<(&'static str, PathBuf)> {
        let certificates = CERTIFICATE_VARIABLES.iter().map(|name| (*name, None));
        let mut locations = Vec::new();
        for (name, default) in LOCATED_TOOLCHAINS.iter().copied().chain(certificates) {
            let named = self.variable(name).map(PathBuf::from);
            let path = named.or_else(|| self.in_home(default?));
            if let Some(path) = path.filter(|path| path.is_absolute() && path.exists()) {
                locations.push((name, path));
            }
        }
        locations
    }

    /// Everything that toolchains need to read. Some of these paths do not exist.
    pub(crate) fn toolchains(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.locations().into_iter().map(|it| it.1).collect();
        paths.extend(HOME_TOOLCHAINS.iter().filter_map(|it| self.in_home(it)));
        for name in ["CARGO_HOME", "GOPATH"] {
            paths.extend(self.variable(name).map(|it| PathBuf::from(it).join("bin")));
        }
        // fnm reaches the active Node.js through a link of this name.
        paths.extend(self.variable("FNM_MULTISHELL_PATH").map(PathBuf::from));
        paths
    }

    pub(crate) fn in_home(&self, relative: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(relative))
    }
}
