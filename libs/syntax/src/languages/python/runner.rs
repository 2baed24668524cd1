//! Which runner a Python project uses, and where its tests are.

use std::collections::BTreeSet;

use regex::regex;

use crate::{
    project::Project,
    text::{file_name, folder, quote},
};

pub(super) fn test_files(paths: &BTreeSet<String>) -> impl Iterator<Item = &String> {
    let is_test = regex!(r"(^|/)(tests?|test_\w*|\w*_test)\.py$");
    let is_foreign = regex!(r"(^|/)(\.[^/]+|node_modules|venv|vendor|fixtures)/");
    let is_own_test = |path: &&String| is_test.is_match(path) && !is_foreign.is_match(path);
    paths.iter().filter(is_own_test)
}

fn has_manifest(project: &Project) -> bool {
    let names = [
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "tox.ini",
        "pytest.ini",
    ];
    names.iter().any(|name| project.has(name))
}

pub(super) fn uses_pytest(project: &Project) -> bool {
    let settings = ["conftest.py", "pytest.ini", "pytest.toml"];
    let is_settings = |path: &String| settings.contains(&file_name(path));
    let is_pytest_style =
        regex!(r"(?m)^(import pytest|from pytest|(async )?def test|class Test\w*:)");
    let shows_it = |(path, text): (&String, &String)| match path.ends_with(".py") {
        true if path != "setup.py" => is_pytest_style.is_match(text),
        _ => text.contains("pytest"),
    };
    project.paths.iter().any(is_settings) || project.texts.iter().any(shows_it)
}

pub(super) fn test_command(project: &Project, is_alone: bool) -> Option<String> {
    // A few Python scripts do not make a Python project of another one.
    if !is_alone && !has_manifest(project) {
        return None;
    }
    let has_tests = test_files(&project.paths).next().is_some();
    let in_source_folder = |path: &String| path.starts_with("src/") && path.ends_with(".py");
    let python = match project.paths.iter().any(in_source_folder) {
        true => "PYTHONPATH=src python3",
        false => "python3",
    };
    if uses_pytest(project) && (has_tests || has_manifest(project)) {
        return Some(format!("{python} -m pytest"));
    }
    let searches: BTreeSet<String> = test_files(&project.paths)
        .map(|path| format!("{python} -m unittest discover{}", search_for(project, path)))
        .collect();
    has_tests.then(|| Vec::from_iter(searches).join(" && "))
}

/// unittest looks only inside packages, so a search starts at the nearest folder that is none.
fn search_for(project: &Project, test_file: &str) -> String {
    let mut start = folder(test_file);
    while !start.is_empty() && project.has(&format!("{start}__init__.py")) {
        start = folder(start.trim_end_matches('/'));
    }
    let mut options = String::new();
    if !start.is_empty() {
        options += &format!(" -s {}", quote(start.trim_end_matches('/')));
    }
    if !file_name(test_file).starts_with("test") {
        options += " -p '*_test.py'";
    }
    options
}
