//! A checkout that sandboxed commands write, so nothing in it is trusted.

use std::{
    fs,
    io::ErrorKind,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{Store, program::Program};

/// Only one process may use a worktree at a time.
#[derive(Clone, Debug)]
pub struct Worktree {
    store: Store,
    /// Inside the store, where commands can read and not write.
    git_dir: PathBuf,
    path: PathBuf,
}

/// What a commit would take in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pending {
    /// New, changed and deleted files.
    pub paths: Vec<String>,
    /// Folders with a `.git` of their own. Git would read it, so these must stop a commit.
    pub nested_repositories: Vec<String>,
}

impl Store {
    /// The worktree called `name`, at `path`. A new one is empty until [`Worktree::reset`].
    pub fn worktree(&self, name: &str, path: &Path) -> Result<Worktree> {
        let git_dir = self.path().join("worktrees").join(name);
        fs::create_dir_all(&git_dir)?;
        fs::create_dir_all(path)?;
        // The layout of gitrepository-layout(5). `git worktree add` could not be repeated after
        // a crash, and would leave the pointer as a command last saw fit.
        fs::write(git_dir.join("commondir"), "../..\n")?;
        fs::write(git_dir.join("gitdir"), format!("{}/.git\n", path.display()))?;
        if !git_dir.join("HEAD").exists() {
            fs::write(
                git_dir.join("HEAD"),
                format!("ref: refs/heads/unborn-{name}\n"),
            )?;
        }
        let pointer = path.join(".git");
        remove_if_present(&pointer).or_else(|_| fs::remove_dir_all(&pointer))?;
        fs::write(pointer, format!("gitdir: {}\n", git_dir.display()))?;
        Ok(Worktree {
            store: self.clone(),
            git_dir,
            path: path.to_owned(),
        })
    }
}

impl Worktree {
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn git(&self) -> Program {
        Program::isolated_git(&self.git_dir, &self.path).env("GIT_WORK_TREE", &self.path)
    }

    /// Makes the files exactly those of `commit`, sparing only untracked paths that match `keep`
    /// (`.gitignore` patterns). Symlinks are removed, never followed.
    pub async fn reset(&self, commit: &str, keep: &[String]) -> Result<()> {
        if self.try_reset(commit, keep).await.is_ok() {
            return Ok(());
        }
        // A command left a folder that we may not write to.
        make_writable(&self.path)?;
        self.try_reset(commit, keep).await
    }

    async fn try_reset(&self, commit: &str, keep: &[String]) -> Result<()> {
        self.clear_locks()?;
        for submodule in self.submodules().await? {
            self.empty(&submodule)?;
        }
        self.git()
            .args(["read-tree", "--reset", "-u", commit])
            .run()
            .await?;
        self.set_head(commit).await?;
        self.git()
            .args(["clean", "-ffdxq"])
            .args(excludes(keep))
            .run()
            .await
    }

    /// Git leaves a submodule's folder alone, so files put there would outlive a reset.
    fn empty(&self, submodule: &str) -> Result<()> {
        let folder = self.path.join(submodule);
        let inside = self.path.canonicalize()?.join(submodule);
        if folder.is_dir() && folder.canonicalize()? == inside {
            fs::remove_dir_all(&folder)?;
            fs::create_dir(&folder)?;
        }
        Ok(())
    }

    /// A git that was killed leaves these, and nobody else uses this worktree.
    fn clear_locks(&self) -> Result<()> {
        remove_if_present(&self.git_dir.join("index.lock"))?;
        Ok(remove_if_present(&self.git_dir.join("HEAD.lock"))?)
    }

    async fn set_head(&self, commit: &str) -> Result<()> {
        self.git()
            .args(["update-ref", "--no-deref", "HEAD", commit])
            .run()
            .await
    }

    async fn submodules(&self) -> Result<Vec<String>> {
        let entries = self
            .git()
            .args(["ls-files", "--stage", "-z"])
            .fields()
            .await?;
        let submodules = entries.iter().filter(|entry| entry.starts_with("160000"));
        Ok(submodules
            .filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned()))
            .collect())
    }

    /// What differs from the last commit, less what `.gitignore` or `keep` names.
    pub async fn pending(&self, keep: &[String]) -> Result<Pending> {
        self.clear_locks()?;
        let others = self
            .git()
            .args(["ls-files", "--others", "--exclude-standard", "-z"]);
        let others = others.args(excludes(keep)).fields().await?;
        let (mut nested_repositories, mut paths): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|path| path.ends_with('/'));
        let submodules = self.submodules().await?.into_iter();
        nested_repositories
            .extend(submodules.filter(|path| self.path.join(path).join(".git").exists()));
        let changed = [
            "diff",
            "--name-only",
            "--no-renames",
            "--ignore-submodules=all",
            "-z",
            "HEAD",
        ];
        paths.extend(self.git().args(changed).fields().await?);
        paths.sort();
        paths.dedup();
        Ok(Pending {
            paths,
            nested_repositories,
        })
    }

    /// Commits exactly these paths, as [`Worktree::pending`] listed them.
    pub async fn commit(&self, paths: &[String], message: &str) -> Result<String> {
        // Git refuses a path beyond a symlink. Staging the link drops the folder that it replaced.
        let is_beyond_link = |path: &str| {
            let mut folders = Path::new(path).ancestors().skip(1);
            folders.any(|it| !it.as_os_str().is_empty() && self.path.join(it).is_symlink())
        };
        let staged = paths.iter().filter(|path| !is_beyond_link(path));
        let list: String = staged.map(|path| format!("{path}\0")).collect();
        let stage = [
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
        ];
        self.git().args(stage).input(list).run().await?;
        let tree = self.git().arg("write-tree").text().await?;
        let parent = self.git().args(["rev-parse", "HEAD"]).text().await?;
        let commit = self
            .store
            .commit_tree(&tree, &[&parent], message)
            .text()
            .await?;
        self.set_head(&commit).await?;
        Ok(commit)
    }
}

fn excludes(patterns: &[String]) -> impl Iterator<Item = String> {
    patterns
        .iter()
        .map(|pattern| format!("--exclude={pattern}"))
}

fn remove_if_present(path: &Path) -> std::io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// Removes a folder that commands wrote, if it is there. Symlinks are removed, never followed.
pub fn remove_tree(root: &Path) -> Result<()> {
    let Ok(found) = root.symlink_metadata() else {
        return Ok(());
    };
    if !found.is_dir() {
        return Ok(fs::remove_file(root)?);
    }
    if fs::remove_dir_all(root).is_ok() {
        return Ok(());
    }
    make_writable(root)?;
    fs::remove_dir_all(root).with_context(|| format!("removing {}", root.display()))
}

fn make_writable(root: &Path) -> Result<()> {
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))
            .with_context(|| format!("cleaning {}", folder.display()))?;
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            // `file_type` does not follow a symlink.
            if entry.file_type()?.is_dir() {
                folders.push(entry.path());
            }
        }
    }
    Ok(())
}
