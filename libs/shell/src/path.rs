//! Paths as a command that has not run would see them.

/// Stands for text that only running the command would reveal.
pub const UNKNOWN: &str = "\u{fffd}";

/// Stands for the sandbox's private home, wherever that is.
pub const HOME: &str = "/~";

/// An absolute path without `.` and `..`, or one that starts with [`UNKNOWN`].
pub fn resolve(folder: &str, path: &str) -> String {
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

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
