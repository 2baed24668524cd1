//! Why an edit was not made.

/// Lines count from 1, and quoted text can be pasted as `old`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("`old` is empty. To insert, put a nearby line in `old` and repeat it in `new`.")]
    EmptyOld,
    #[error("the file is empty. Use write_file.")]
    EmptyFile,
    #[error(
        "`old` matches several places, including lines {lines:?}. Add nearby lines to `old` and `new` so only one matches."
    )]
    Several { lines: Vec<usize> },
    #[error("`new` is already there, at line {line}. Do not repeat this edit.")]
    AlreadyThere { line: usize },
    #[error(
        "`old` differs only in indentation. Copy it exactly; lines {first}-{last} are:\n{text}"
    )]
    Indentation {
        first: usize,
        last: usize,
        text: String,
    },
    #[error(
        "`old` was not found. Copy it exactly; the closest lines, {first}-{last}, are:\n{text}"
    )]
    Near {
        first: usize,
        last: usize,
        text: String,
    },
    #[error("nothing like `old` is in it. Read the file, then copy `old` from it exactly.")]
    Absent,
}
