/// What a tool can do. It decides how the deny-list, the modes and a replay treat a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    Reads,
    /// Sends the argument of this name to another host.
    Requests(&'static str),
    /// Puts `content` in the file `path`.
    Writes,
    /// Replaces `old` with `new` in the file `path`.
    Edits,
    /// Runs `command` in the sandbox.
    Runs,
    /// Ends the attempt.
    Ends,
    /// Anything else, such as spending money. A supervised mode always asks.
    Other,
}
