//! Reads a shell command, without running it, as a list of the things that it would do.

mod arguments;
mod parse;
mod scope;
mod walk;
mod words;
mod wrappers;

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

pub(crate) use arguments::{has_flag, operands, option_value};

use crate::Denial;

/// Stands for text that only running the command would reveal.
pub(crate) const UNKNOWN: &str = "\u{fffd}";
/// Stands for the sandbox's private home, wherever that is.
pub(crate) const HOME: &str = "/~";

const COMMAND_BYTES_MAX: usize = 64 * 1024;
const PARSE_TIME_MAX: Duration = Duration::from_secs(10);

/// The parser recurses, at worst once for each byte. Stack that it does not touch costs nothing.
const STACK_BYTES_BASE: usize = 2 * 1024 * 1024;
const STACK_BYTES_PER_BYTE: usize = 16 * 1024;

#[derive(Debug)]
pub(crate) enum Effect {
    /// For `env git push`, both `env` and `git` run.
    Run(Invocation),
    /// An output redirection, to a path from [`resolve`].
    Write(String),
    /// A variable is set, which can change what any program does.
    Assign,
}

#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: String,
}

impl Invocation {
    /// The program without its folder, or the version in `npx vercel@latest`.
    pub(crate) fn name(&self) -> &str {
        let file = file_name(&self.program);
        file.split_once('@').map_or(file, |(name, _)| name)
    }
}

/// Takes every branch as if it ran, starting in `folder`.
pub(crate) fn effects(command: &str, folder: &str) -> Result<Vec<Effect>, Denial> {
    if command.len() > COMMAND_BYTES_MAX {
        return Err(unreadable("it is longer than 64 KiB"));
    }
    let (command, folder) = (command.to_owned(), folder.to_owned());
    let (sender, receiver) = mpsc::channel();
    // Its own thread gives the parser enough stack, and keeps a panic or a stall from the caller.
    thread::Builder::new()
        .stack_size(STACK_BYTES_BASE + command.len() * STACK_BYTES_PER_BYTE)
        .spawn(move || sender.send(walk::effects(&command, &folder)))
        .map_err(unreadable)?;
    let answer = receiver.recv_timeout(PARSE_TIME_MAX);
    answer.map_err(|_| unreadable("the shell parser gave no answer"))?
}

fn unreadable(cause: impl ToString) -> Denial {
    let cause = cause.to_string().replace('\n', " ");
    Denial::Unreadable { cause }
}

/// An absolute path without `.` and `..`, or one that starts with [`UNKNOWN`].
pub(crate) fn resolve(folder: &str, path: &str) -> String {
    let joined = if path.starts_with('/') || path.starts_with(UNKNOWN) {
        path.to_owned()
    } else {
        format!("{folder}/{path}")
    };
    if !joined.starts_with('/') {
        return joined;
    }
    let mut parts = Vec::new();
    for part in joined.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    format!("/{}", parts.join("/"))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
