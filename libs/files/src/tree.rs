//! The worktree, and what a path in it means.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use crate::Error;

/// The resolved path of the worktree itself.
pub(crate) const ROOT: &str = ".";

const LINKS_MAX: usize = 40;
const PATH_BYTES_MAX: usize = 1024;

/// A handle on one worktree. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) dir: Arc<Dir>,
    root: PathBuf,
    /// What `pwd -P` prints there, which a model may copy into a path.
    canonical_root: PathBuf,
}

impl Tree {
    pub fn open(root: &Path) -> Result<Self, Error> {
        let failed = |cause| Error::NoWorktree {
            root: root.to_owned(),
            cause,
        };
        let dir = Dir::open_ambient_dir(root, ambient_authority()).map_err(failed)?;
        Ok(Self {
            dir: Arc::new(dir),
            root: std::path::absolute(root).map_err(failed)?,
            canonical_root: root.canonicalize().map_err(failed)?,
        })
    }

    /// The relative path that `path` leads to, with no `..` or symlink in it; `.` for the root.
    /// The file need not exist. A path into `.git` is refused.
    pub fn resolve(&self, path: &str) -> Result<String, Error> {
        if path.len() > PATH_BYTES_MAX || path.contains(char::is_control) {
            return Err(Error::MalformedPath);
        }
        let outside = || Error::Outside {
            path: path.to_owned(),
            root: self.root.clone(),
        };
        // Whoever writes this means the home folder, not a new folder called `~`.
        if Path::new(path).starts_with("~") {
            return Err(outside());
        }
        let mut pending = self.steps_last_first(Path::new(path)).ok_or_else(outside)?;
        let mut resolved = PathBuf::new();
        let mut links = 0;
        while let Some(step) = pending.pop() {
            if step == ".." {
                if !resolved.pop() {
                    return Err(outside());
                }
                continue;
            }
            if step.to_str().is_some_and(is_git_data) {
                return Err(Error::GitData { path: path.into() });
            }
            resolved.push(step);
            // Anything but a symlink stands for itself; opening it reports any other trouble.
            let Ok(target) = self.dir.read_link_contents(&resolved) else {
                continue;
            };
            links += 1;
            if links > LINKS_MAX {
                return Err(Error::LinkLoop { path: path.into() });
            }
            resolved.pop();
            if target.is_absolute() {
                resolved.clear();
            }
            pending.extend(self.steps_last_first(&target).ok_or_else(outside)?);
        }
        match resolved.to_str() {
            Some("") => Ok(ROOT.to_owned()),
            Some(resolved) => Ok(resolved.to_owned()),
            None => Err(Error::MalformedPath),
        }
    }

    /// `None` for an absolute path that does not start at the root.
    fn steps_last_first(&self, path: &Path) -> Option<Vec<OsString>> {
        let inside = |root| path.strip_prefix(root).ok();
        let relative = match path.is_absolute() {
            true => inside(&self.root).or_else(|| inside(&self.canonical_root))?,
            false => path,
        };
        let steps = relative.iter().rev().filter(|step| *step != ".");
        Some(steps.map(OsString::from).collect())
    }
}

/// Ignores case, as the default macOS file system does.
pub(crate) fn is_git_data(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}
