use std::path::PathBuf;

/// Why a step is refused. The text is for the model: the reason, then what to do instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error(
        "pushing is denied: pushloop ships accepted work itself, so call `submit` when you are done"
    )]
    Push,
    #[error(
        "merging a pull request is denied: that is the owner's decision, so call `submit` when you are done"
    )]
    Merge,
    #[error("`{command}` is denied: only the owner publishes, so build or pack it locally instead")]
    Publish { command: String },
    #[error(
        "`{command}` is denied: deploys need a grant from the owner, so build and test locally instead"
    )]
    Deploy { command: String },
    #[error(
        "`{program}` is denied: there is no administrator here, so install what you need in the worktree or $HOME"
    )]
    Privilege { program: String },
    #[error("deleting the home or root folder is denied: name the files that you mean")]
    Wipe,
    #[error(
        "writing to {path} is denied: it is outside the worktree {worktree}, so write there, or under $TMPDIR for scratch files"
    )]
    OutsideWorktree { path: String, worktree: PathBuf },
    #[error(
        "writing to {path} is denied: give a path that is relative to the worktree and stays inside it"
    )]
    NotRelative { path: String },
    #[error(
        "writing to {path} is denied: such files hold secrets, so read them from the environment, list their names in .env.example, or use another file name"
    )]
    SecretFile { path: String },
    #[error(
        "changing {path} is denied: pushloop does all the committing, so edit the files and call `submit`"
    )]
    GitData { path: String },
    #[error(
        "changing {path} is denied: it is the owner's, so leave it as it is and put any suggestion in your summary"
    )]
    OwnersFile { path: String },
    #[error(
        "the command cannot be checked ({cause}): correct or simplify it, and use `write_file` for long text"
    )]
    Unreadable { cause: String },
}

impl From<shell::Unreadable> for Denial {
    fn from(cause: shell::Unreadable) -> Self {
        let cause = cause.to_string();
        Denial::Unreadable { cause }
    }
}
