//! Runs a command of the harness's own, on whose success the next check depends.

use std::io;

use sandbox::{Error, Sandbox};

use crate::excerpt::excerpt;

const CAUSE_BYTES: usize = 300;
/// A test of permissions can leave a folder locked, in a place that no reset clears.
const UNLOCK: &str = r#"chmod -R u+rwX . "$HOME" "$TMPDIR""#;

/// `what` completes "could not".
pub(crate) async fn chore(sandbox: &Sandbox, what: &str, command: &str) -> Result<(), Error> {
    let mut output = sandbox.run(command).await?;
    if output.exit_code != Some(0) {
        sandbox.run(UNLOCK).await?;
        output = sandbox.run(command).await?;
    }
    match output.exit_code {
        Some(0) => Ok(()),
        _ => Err(could_not(what, &excerpt(&output.text, CAUSE_BYTES))),
    }
}

/// As an error of the sandbox it makes the check's outcome could-not-run.
pub(crate) fn could_not(what: &str, cause: &str) -> Error {
    Error::Broken(io::Error::other(format!("could not {what}: {cause}")))
}
