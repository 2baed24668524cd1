use std::time::Duration;

use proto::{Artifact, Step};
use sandbox::Output;
use worker::ActiveClaim;

use crate::{Arguments, Outcome, kit::Kit};

/// A folder outside the sandbox is either read-only or not there at all.
fn met_the_wall(command: &str, output: &str) -> bool {
    let is_shells = |line: &str| line.starts_with("bash: ") || line.starts_with("sh: ");
    let lost_redirection = output
        .lines()
        .any(|line| is_shells(line) && line.contains("No such file"));
    output.contains("Read-only file system") || (command.contains('>') && lost_redirection)
}

impl Kit<'_> {
    pub(crate) async fn run(&mut self, arguments: Arguments<'_>, bytes: usize) -> Outcome {
        let command = arguments.text("command")?;
        let mut notes = String::new();
        if let Err(why) = self.prepare().await {
            notes += &format!("\n[harness] {}", text::abridge(&why, bytes / 3));
        }
        let longest = self.claim.config.sandbox.command_timeout;
        let seconds = arguments
            .optional_number("timeout_seconds")
            .filter(|it| *it > 0);
        let limit = seconds.map_or(longest, |it| longest.min(Duration::from_secs(it as u64)));
        let sandbox = &self.workspace.sandbox;
        let output = sandbox
            .run_for(&checks::with_project_tools(command), limit)
            .await;
        let output = output.map_err(anyhow::Error::from)?;
        if met_the_wall(command, &output.text) {
            let worktree = self.workspace.worktree.path().display();
            notes += &format!(
                "\n[harness] Only the worktree ({worktree}), $HOME and $TMPDIR can be written, \
                 and git is read-only."
            );
        }
        let mut step = command_step(self.claim, command, &output, bytes).await?;
        step.output += &notes;
        Ok(step)
    }
}

/// The step of a command that has run: at most `bytes` for the model, and all of it as evidence.
pub async fn command_step(
    claim: &ActiveClaim,
    command: &str,
    output: &Output,
    bytes: usize,
) -> Outcome {
    let ending = match output.exit_code {
        Some(code) => format!("exit {code}"),
        None if output.timed_out => format!("timed out after {} s", output.elapsed.as_secs()),
        None => "killed".to_owned(),
    };
    let record = format!("$ {command}\n{}\n[{ending}]\n", output.text.trim_end());
    let shown = text::abridge(text::printable(&output.text).trim_end(), bytes);
    Ok(Step {
        output: format!("{ending}\n{shown}"),
        failed: output.exit_code != Some(0),
        evidence: vec![claim.keep(Artifact::OUTPUT, &record).await?],
        verified: true,
        ..Step::default()
    })
}
