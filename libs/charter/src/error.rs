/// A mistake in the charter. The message ends with the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("CHARTER.md line {line}: {message}")]
pub struct Error {
    pub line: usize,
    pub message: String,
}

impl Error {
    pub(crate) fn at(line: usize, message: impl AsRef<str>) -> Error {
        let message = text::one_line(message.as_ref(), 500);
        Error { line, message }
    }
}
