//! What a shell remembers from one command to the next.

use std::collections::BTreeMap;

use crate::arguments::operands;
use crate::path::{HOME, UNKNOWN, resolve};

#[derive(Clone)]
pub(crate) struct Scope {
    pub(crate) folder: String,
    pushed_folders: Vec<String>,
    variables: BTreeMap<String, String>,
}

impl Scope {
    pub(crate) fn new(folder: &str) -> Self {
        let variables = [("HOME", HOME), ("TMPDIR", "/tmp")];
        Self {
            folder: folder.to_owned(),
            pushed_folders: Vec::new(),
            variables: variables
                .map(|(name, value)| (name.into(), value.into()))
                .into(),
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        match name {
            "PWD" => Some(self.folder.clone()),
            _ => self.variables.get(name).cloned(),
        }
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    /// Follows the built-in commands that change folder or set variables.
    pub(crate) fn follow(&mut self, program: &str, arguments: &[String]) {
        let operands = operands(arguments, &[]);
        let target = match program {
            "cd" if arguments == ["-"] => self.variable("OLDPWD"),
            "cd" => Some(operands.first().unwrap_or(&HOME).to_string()),
            "pushd" => {
                self.pushed_folders.push(self.folder.clone());
                operands.first().map(|it| it.to_string())
            }
            "popd" => self.pushed_folders.pop(),
            "export" | "declare" | "local" | "readonly" => {
                for (name, value) in operands.iter().filter_map(|it| it.split_once('=')) {
                    self.set(name, value);
                }
                return;
            }
            _ => return,
        };
        let folder = resolve(&self.folder, target.as_deref().unwrap_or(UNKNOWN));
        let previous = std::mem::replace(&mut self.folder, folder);
        self.set("OLDPWD", &previous);
    }
}
