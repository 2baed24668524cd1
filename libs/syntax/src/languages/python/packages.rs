//! What a Python project needs installed before its tests can run.

use regex::regex;
use toml::{Table, Value};

use super::runner::uses_pytest;
use crate::{
    manifest::lookup,
    project::{Project, Step},
    text::quote,
};

const CREATE: &str = "python3 -m venv .venv";
const INSTALL: &str = ".venv/bin/python -m pip install --quiet";

/// The names that projects give to their test dependencies, the narrowest first.
const GROUPS: [&str; 4] = ["test", "tests", "testing", "dev"];

pub(super) fn setup(project: &Project) -> Option<Step> {
    let pyproject: Table = project.text("pyproject.toml").parse().unwrap_or_default();
    let files = requirement_files(project);
    let mut packages = declared(&pyproject);
    packages.extend(tox_dependencies(project.text("tox.ini")));
    let mut listed = files.iter().flat_map(|path| project.text(path).lines());
    let legacy = [project.text("setup.py"), project.text("setup.cfg")].concat();
    let build = [project.text("pyproject.toml"), &legacy].concat();
    let generates_files =
        regex!(r"setuptools.scm|hatch.vcs|ext_modules|maturin|mesonpy|scikit.build")
            .is_match(&build);
    let needs_environment = generates_files
        || packages.iter().any(|line| is_beyond_pytest(line))
        || listed.any(is_beyond_pytest)
        || has_other_dependencies(&pyproject, &legacy);
    if !needs_environment {
        return uses_pytest(project).then(|| Step {
            command: format!(
                "python3 -c 'import pytest' 2>/dev/null || {{ {CREATE} && {INSTALL} pytest; }}"
            ),
            lasts: true,
        });
    }

    let mut arguments: Vec<String> = files.iter().map(|it| format!("-r {}", quote(it))).collect();
    arguments.extend(packages.iter().map(|it| quote(it)));
    if uses_pytest(project) {
        arguments.push("pytest".to_owned());
    }
    let is_app = lookup(&pyproject, "tool.poetry.package-mode") == Some(&Value::Boolean(false));
    if (pyproject.contains_key("build-system") && !is_app) || project.has("setup.py") {
        let is_extra = |name: &&str| legacy.contains("extras_require") && has_key(&legacy, name);
        let extra = GROUPS.into_iter().find(is_extra);
        arguments.push(extra.map_or("-e .".to_owned(), |name| format!("-e '.[{name}]'")));
    }
    (!arguments.is_empty()).then(|| Step {
        command: format!("{CREATE} && {INSTALL} {}", arguments.join(" ")),
        // An old-style editable install keeps its metadata in the checkout.
        lasts: !generates_files && !project.has("setup.py"),
    })
}

fn requirement_files(project: &Project) -> Vec<String> {
    let mut for_tests = GROUPS.iter().flat_map(|name| {
        [
            format!("requirements-{name}.txt"),
            format!("requirements_{name}.txt"),
            format!("{name}-requirements.txt"),
            format!("requirements/{name}.txt"),
            format!("{name}/requirements.txt"),
        ]
    });
    let main = ["requirements.txt", "requirements/base.txt"].map(str::to_owned);
    let is_there = |path: &String| project.has(path);
    let found = [main.into_iter().find(is_there), for_tests.find(is_there)];
    found.into_iter().flatten().collect()
}

/// The requirements in `pyproject.toml`: the project's own, and one group for its tests.
fn declared(pyproject: &Table) -> Vec<String> {
    let group = |parent: &str, suffix: &str| {
        let mut keys = GROUPS.iter().map(|name| format!("{parent}.{name}{suffix}"));
        keys.find_map(|key| lookup(pyproject, &key))
    };
    let lists = [
        lookup(pyproject, "project.dependencies"),
        group("project.optional-dependencies", ""),
        group("dependency-groups", ""),
        lookup(pyproject, "tool.poetry.dependencies"),
        lookup(pyproject, "tool.poetry.dev-dependencies"),
        group("tool.poetry.group", ".dependencies"),
    ];
    let mut packages = Vec::new();
    for list in lists.into_iter().flatten() {
        let items = list.as_array().into_iter().flatten();
        packages.extend(items.filter_map(Value::as_str).map(str::to_owned));
        // Poetry's version syntax is its own, so pip gets the names.
        let names = list.as_table().into_iter().flat_map(Table::keys);
        packages.extend(names.filter(|name| *name != "python").cloned());
    }
    packages
}

/// The plain requirements under `deps` in `[testenv]`.
fn tox_dependencies(tox: &str) -> Vec<String> {
    let section = tox.lines().skip_while(|line| line.trim() != "[testenv]");
    let section = section.skip(1).take_while(|line| !line.starts_with('['));
    let mut lines = section.skip_while(|line| !line.starts_with("deps"));
    let first = lines.next().and_then(|line| Some(line.split_once('=')?.1));
    let rest = lines.take_while(|line| line.starts_with([' ', '\t']));
    let values = first.into_iter().chain(rest).map(str::trim);
    let plain = values.filter(|it| regex!(r"^\w[\w.\[\],<>=!~ -]*$").is_match(it));
    plain.map(str::to_owned).collect()
}

/// Whether there are requirements that only the project's build can work out.
fn has_other_dependencies(pyproject: &Table, legacy: &str) -> bool {
    let requires = regex!(r#"install_requires *= *(\[\s*["'\w]|\w|\r?\n[ \t]+\w)"#);
    let has_test_extra =
        legacy.contains("extras_require") && GROUPS.iter().any(|it| has_key(legacy, it));
    let dynamic = lookup(pyproject, "tool.setuptools.dynamic.dependencies");
    requires.is_match(legacy) || has_test_extra || dynamic.is_some()
}

fn has_key(text: &str, name: &str) -> bool {
    let spellings = [
        format!("\"{name}\":"),
        format!("'{name}':"),
        format!("\n{name} ="),
    ];
    spellings.iter().any(|key| text.contains(key))
}

fn is_beyond_pytest(requirement: &str) -> bool {
    !regex!(r"^\s*($|#|pytest\s*($|[<>=~!;#]))").is_match(requirement)
}
