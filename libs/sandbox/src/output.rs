use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// `None` if the command timed out or the sandbox was killed around it. A command that dies
    /// of a signal has 128 plus the signal's number, as in any shell.
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    /// Standard output and error as they came, masked, and cut in the middle to 256 KiB.
    pub text: String,
    pub elapsed: Duration,
}
