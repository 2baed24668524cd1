//! What a command would do, or why that cannot be told.

use crate::path::file_name;

pub(crate) const COMMAND_BYTES_MAX: usize = 64 * 1024;

#[derive(Debug)]
pub enum Effect {
    /// For `env git push`, both `env` and `git` run.
    Run(Invocation),
    /// An output redirection, to a path from [`crate::resolve`].
    Write(String),
    /// A variable is set, which can change what any program does.
    Assign,
    /// All the words of one command as it is written, with its variables, files and input.
    Words {
        program: Option<String>,
        words: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Invocation {
    pub program: String,
    pub arguments: Vec<String>,
    pub folder: String,
}

impl Invocation {
    /// The program without its folder, or the version in `npx vercel@latest`.
    pub fn name(&self) -> &str {
        let file = file_name(&self.program);
        file.split_once('@').map_or(file, |(name, _)| name)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(String);

pub(crate) fn unreadable(cause: impl ToString) -> Unreadable {
    Unreadable(cause.to_string().replace('\n', " "))
}
