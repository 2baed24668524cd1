//! Walks the regular files that git would not ignore.
//!
//! `ignore`'s own walker opens by path and looks into `.git`, so only its matcher is used.

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::lines::split_bom;
use crate::open::Head;
use crate::tree::{ROOT, is_git_data};
use crate::{Error, Tree, outline};

/// Bounds the stack and the open handles.
const DEPTH_MAX: usize = 64;
const GITIGNORE_BYTES_MAX: usize = 256 << 10;

impl Tree {
    /// Every regular file that is not ignored, sorted. Symlinks are left out.
    pub fn paths(&self) -> Vec<String> {
        // The root is already open, and unreadable folders are skipped.
        self.paths_under(ROOT).unwrap_or_default()
    }

    /// The files under `dir`, with folders collapsed to fit. An ignored folder is listed if named.
    pub fn list(&self, dir: Option<&str>, max_bytes: usize) -> Result<String, Error> {
        let dir = self.resolve(dir.unwrap_or(ROOT))?;
        let paths = self.paths_under(&dir);
        let paths = paths.map_err(|error| self.with_near_names(error))?;
        if paths.is_empty() {
            return Ok(format!("No files in {dir}, apart from any ignored ones."));
        }
        Ok(outline(&paths, max_bytes))
    }

    fn paths_under(&self, resolved: &str) -> Result<Vec<String>, Error> {
        let mut paths = Vec::new();
        self.walk(resolved, &mut |_, path| paths.push(path.to_owned()))?;
        paths.sort();
        Ok(paths)
    }

    /// Visits each file at or under `resolved` in order of name, with its open folder.
    pub(crate) fn walk(&self, resolved: &str, visit: Visit) -> Result<(), Error> {
        let failed = |cause| Error::from_io(resolved, cause);
        let mut walk = Walk {
            rules: Vec::new(),
            visit,
        };
        let mut folder = self.dir.try_clone().map_err(failed)?;
        let mut prefix = String::new();
        for name in resolved.split('/').filter(|name| *name != ROOT) {
            let path = format!("{prefix}{name}");
            if path == resolved && !folder.symlink_metadata(name).map_err(failed)?.is_dir() {
                (walk.visit)(&folder, resolved);
                return Ok(());
            }
            walk.rules.push(Rules::read(&folder, &prefix));
            folder = folder.open_dir_nofollow(name).map_err(failed)?;
            prefix = path + "/";
        }
        walk.descend(&folder, &prefix);
        Ok(())
    }
}

type Visit<'a> = &'a mut dyn FnMut(&Dir, &str);

struct Walk<'a> {
    /// One for each folder from the root down.
    rules: Vec<Rules>,
    visit: Visit<'a>,
}

impl Walk<'_> {
    fn descend(&mut self, folder: &Dir, prefix: &str) {
        if self.rules.len() >= DEPTH_MAX {
            return;
        }
        self.rules.push(Rules::read(folder, prefix));
        for (name, is_dir) in entries(folder) {
            let path = format!("{prefix}{name}");
            if self.is_ignored(&path, is_dir) {
                continue;
            }
            if !is_dir {
                (self.visit)(folder, &path);
            } else if let Ok(child) = folder.open_dir_nofollow(&name) {
                self.descend(&child, &format!("{path}/"));
            }
        }
        self.rules.pop();
    }

    /// The deepest `.gitignore` with an opinion decides.
    fn is_ignored(&self, path: &str, is_dir: bool) -> bool {
        let opinions = self.rules.iter().rev();
        opinions
            .map(|rules| rules.matcher.matched(&path[rules.prefix_bytes..], is_dir))
            .find(|opinion| !opinion.is_none())
            .is_some_and(|opinion| opinion.is_ignore())
    }
}

/// The sorted names of files and folders, each with whether it is a folder.
fn entries(folder: &Dir) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for entry in folder.entries().into_iter().flatten().flatten() {
        let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
            continue;
        };
        // A name with a line break could pose as other lines of a listing.
        let is_listable = !is_git_data(&name) && !name.contains(char::is_control);
        if is_listable && (kind.is_dir() || kind.is_file()) {
            found.push((name, kind.is_dir()));
        }
    }
    found.sort();
    found
}

struct Rules {
    matcher: Gitignore,
    prefix_bytes: usize,
}

impl Rules {
    fn read(folder: &Dir, prefix: &str) -> Self {
        let head = Head::read(folder, ".gitignore", GITIGNORE_BYTES_MAX).ok();
        let matcher = head.and_then(|head| parse(&String::from_utf8_lossy(&head.bytes)));
        Self {
            matcher: matcher.unwrap_or_else(Gitignore::empty),
            prefix_bytes: prefix.len(),
        }
    }
}

fn parse(gitignore: &str) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(ROOT);
    for line in split_bom(gitignore).1.lines() {
        // As in git, a malformed pattern matches nothing and spoils no other.
        builder.add_line(None, line).ok();
    }
    builder.build().ok()
}
