//! Paths given as globs.

use globset::{GlobBuilder, GlobMatcher};

use crate::text::file_name;

/// Each entry is a path, a folder or a glob. One with `*` and no slash matches in any folder.
pub(crate) struct PathSet {
    entries: Vec<(String, Option<GlobMatcher>)>,
}

impl PathSet {
    pub(crate) fn new(entries: &[String]) -> Self {
        let read = |entry: &String| {
            let entry = entry.trim().trim_start_matches("./").trim_matches('/');
            // What is no glob, such as `pages/[id.test.js`, can still be a path.
            let glob = GlobBuilder::new(entry).literal_separator(true).build().ok();
            (entry.to_owned(), glob.map(|glob| glob.compile_matcher()))
        };
        let entries = entries.iter().map(read).collect();
        Self { entries }
    }

    pub(crate) fn contains(&self, path: &str) -> bool {
        self.entries.iter().any(|(entry, glob)| {
            let matches =
                |text: &str| text == entry || glob.as_ref().is_some_and(|it| it.is_match(text));
            let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
            matches(path)
                || folders.any(matches)
                || (entry.contains('*') && matches(file_name(path)))
        })
    }
}

/// Whether one of these paths, folders and globs takes in `path`.
pub fn is_covered(path: &str, entries: &[String]) -> bool {
    PathSet::new(entries).contains(path)
}

#[cfg(test)]
mod tests {
    use super::PathSet;

    #[test]
    fn an_entry_is_a_path_a_folder_or_a_glob() {
        for (entry, covers) in [
            ("./tests/a/[b].py", true),
            ("tests/", true),
            ("tests/**", true),
            ("tests/*", true),
            ("*.py", true),
            ("tests/*.py", false),
            ("test", false),
            ("", false),
        ] {
            let set = PathSet::new(&[entry.to_owned()]);
            assert_eq!(set.contains("tests/a/[b].py"), covers, "{entry}");
        }
    }
}
