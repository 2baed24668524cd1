//! Whether a sandbox starts on this machine.

use std::time::Duration;

use crate::{Backend, Error, Sandbox, Spec};

impl Backend {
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
}
