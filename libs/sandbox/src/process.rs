//! A long-lived command that we talk to through its standard input and output.

use std::io;
use std::path::Path;

use nix::sys::stat::Mode;
use tokio::net::unix::pipe;
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use crate::shell::Shell;
use crate::{Error, Output, Spec};

/// Named pipes, not a socket: some runtimes take input on a socket for the end of their output.
pub struct Streams {
    pub input: pipe::Sender,
    /// Not masked. It ends when the command does.
    pub output: pipe::Receiver,
}

/// Dropping it ends the command and all that it started.
pub struct Process {
    stop: oneshot::Sender<()>,
    task: JoinSet<io::Result<Output>>,
}

impl Process {
    pub(crate) fn start(
        mut shell: Shell,
        spec: &Spec,
        command: &str,
    ) -> io::Result<(Self, Streams)> {
        let (input, output) = (shell.pipes().join("input"), shell.pipes().join("output"));
        let (their_input, our_input) = named_pipe(&input)?;
        let (our_output, their_output) = named_pipe(&output)?;
        let command = format!("exec <{} >{}\n{command}", quote(&input)?, quote(&output)?);
        let spec = spec.clone();
        let (stop, stopped) = oneshot::channel();
        let mut task = JoinSet::new();
        task.spawn(async move {
            // Without these, each pipe would seem closed until the command had opened it.
            let _their_ends = (their_input, their_output);
            let output = shell.run(&command, &spec, stopped).await?;
            shell.end().await;
            Ok(output)
        });
        let streams = Streams {
            input: our_input,
            output: our_output,
        };
        Ok((Self { stop, task }, streams))
    }

    /// Returns once every process has ended. The text is the command's error output, and
    /// `timed_out` says that it was still running.
    pub async fn end(mut self) -> Result<Output, Error> {
        drop(self.stop);
        let ended = self.task.join_next().await.and_then(Result::ok);
        let ended = ended.unwrap_or_else(|| Err(io::Error::other("its task was lost")));
        ended.map_err(Error::Broken)
    }
}

fn named_pipe(path: &Path) -> io::Result<(pipe::Receiver, pipe::Sender)> {
    nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
    let options = pipe::OpenOptions::new();
    Ok((options.open_receiver(path)?, options.open_sender(path)?))
}

fn quote(path: &Path) -> io::Result<String> {
    let text = path.to_string_lossy();
    Ok(shlex::try_quote(&text).map_err(io::Error::other)?.into())
}
