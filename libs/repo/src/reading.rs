//! Reading a commit's files. Git's own answer is the same for a file that is not there and one
//! that it cannot read, so absence is taken from the commit's tree alone.

use std::{collections::HashMap, io::BufRead};

use anyhow::{Context, Result, ensure};

use crate::Store;

impl Store {
    /// A file's content, or `None` if the commit has no such file.
    pub async fn read(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.read_all(commit, &[path]).await?.pop().map(|it| it.1))
    }

    /// The content of those of these paths that are files in the commit.
    pub async fn read_all(&self, commit: &str, paths: &[&str]) -> Result<Vec<(String, Vec<u8>)>> {
        let ids = self.blob_ids(commit, paths).await?;
        let wanted = Vec::from_iter(paths.iter().filter_map(|it| ids.get_key_value(*it)));
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let request = String::from_iter(wanted.iter().map(|(_, id)| format!("{id}\n")));
        let batch = self.git().args(["cat-file", "--batch"]).input(request);
        let answer = batch.bytes().await?;
        let (mut rest, mut files) = (answer.as_slice(), Vec::new());
        for (path, _) in wanted {
            let mut header = String::new();
            rest.read_line(&mut header)?;
            let size = header.trim_end().rsplit(' ').next().unwrap_or_default();
            let size: usize = size
                .parse()
                .with_context(|| format!("git cannot read {path}"))?;
            ensure!(rest.len() > size, "git cut {path} short");
            files.push((path.clone(), rest[..size].to_vec()));
            rest = &rest[size + 1..];
        }
        Ok(files)
    }

    /// By path. It has at least those of `paths` that are files.
    async fn blob_ids(&self, commit: &str, paths: &[&str]) -> Result<HashMap<String, String>> {
        let is_plain = |path: &str| !path.split('/').any(|part| ["", ".", ".."].contains(&part));
        let list = self.git().args(["ls-tree", "-z"]);
        let list = match paths {
            [] => return Ok(HashMap::new()),
            [path] if is_plain(path) => list.args([commit, "--", path]),
            _ => list.args(["-r", commit]),
        };
        let blob = |entry: &String| {
            let (about, path) = entry.split_once('\t')?;
            Some((path.to_owned(), about.split_once(" blob ")?.1.to_owned()))
        };
        Ok(list.fields().await?.iter().filter_map(blob).collect())
    }
}
