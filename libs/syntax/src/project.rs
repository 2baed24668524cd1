//! The files of a commit that say how it is set up and tested.

use std::collections::{BTreeMap, BTreeSet};

use crate::text::file_name;

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub paths: BTreeSet<String>,
    /// Of its manifests, its settings and some of its tests.
    pub texts: BTreeMap<String, String>,
}

impl Project {
    pub fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    /// The files of this name, in any folder.
    pub fn paths_named(&self, name: &str) -> impl Iterator<Item = &String> {
        self.paths.iter().filter(move |it| file_name(it) == name)
    }

    /// Empty if there is no such file.
    pub fn text(&self, path: &str) -> &str {
        let text = self.texts.get(path).map_or("", String::as_str);
        text.trim_start_matches('\u{feff}')
    }
}

pub struct Step {
    pub command: String,
    /// All that it makes is in `node_modules` or `.venv`, so it need not run while those last.
    pub lasts: bool,
}

impl Step {
    pub fn each_time(command: String) -> Self {
        Self {
            command,
            lasts: false,
        }
    }
}
