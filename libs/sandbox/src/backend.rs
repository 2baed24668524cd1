//! The choice of sandbox program.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use crate::layout::Layout;
use crate::owner::Owner;
use crate::{Error, Sandbox, Spec, bubblewrap, seatbelt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Bubblewrap,
    Seatbelt,
    /// Confines nothing, but keeps the clean environment, the limits and the clean-up.
    None,
}

impl Backend {
    pub fn native() -> Self {
        if cfg!(target_os = "macos") {
            Self::Seatbelt
        } else {
            Self::Bubblewrap
        }
    }

    /// Runs a command in a throwaway sandbox.
    pub async fn probe(self) -> Result<(), Error> {
        let folder = tempfile::tempdir().map_err(Error::Broken)?;
        let sandbox = Sandbox::new(Spec {
            backend: self,
            worktree: folder.path().to_owned(),
            home: folder.path().join("home"),
            temp: folder.path().join("temp"),
            read_only: Vec::new(),
            hidden: Vec::new(),
            network: false,
            env: Vec::new(),
            masker: secrets::Masker::default(),
            timeout: Duration::from_secs(30),
        })?;
        let output = sandbox.run("echo ready").await?;
        sandbox.end_background().await;
        if output.text.ends_with("ready\n") {
            return Ok(());
        }
        Err(Error::Start {
            backend: self,
            cause: format!("`echo` printed {:?}", output.text),
        })
    }

    /// The program and arguments that confine whatever command line follows them.
    pub(crate) fn launcher(
        self,
        owner: &Owner,
        layout: &Layout,
        network: bool,
        pipes: &Path,
    ) -> Result<Vec<OsString>, Error> {
        let (program, arguments) = match self {
            Self::Bubblewrap => {
                let program = which::which_in("bwrap", owner.variable("PATH"), "/")
                    .map_err(|_| Error::BubblewrapMissing)?;
                (program.into(), bubblewrap::arguments(layout, network))
            }
            Self::Seatbelt => {
                let arguments = seatbelt::arguments(layout, network, pipes);
                (seatbelt::PROGRAM.into(), arguments)
            }
            Self::None => return Ok(Vec::new()),
        };
        Ok([vec![program], arguments].concat())
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Seatbelt => "Seatbelt",
            Self::None => "none",
        })
    }
}
