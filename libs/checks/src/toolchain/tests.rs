use super::Toolchain;

type Files<'a> = &'a [(&'a str, &'a str)];

const UNITTEST: &str = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): ...";
const PYTEST: &str = "def test_a(): ...";

fn project(files: Files) -> Toolchain {
    let owned = files
        .iter()
        .map(|(path, text)| (path.to_string(), text.to_string()));
    Toolchain(syntax::Project {
        paths: owned.clone().map(|(path, _)| path).collect(),
        texts: owned.collect(),
    })
}

#[test]
fn the_test_command_fits_the_layout() {
    let placeholder = r#"{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}"#;
    let cases: &[(Files, &str)] = &[
        (&[("README.md", "")], ""),
        (
            &[("Cargo.toml", "[package]"), ("ci/test_a.py", PYTEST)],
            "cargo test",
        ),
        (&[("Cargo.toml", "[workspace]")], "cargo test --workspace"),
        (&[("package.json", placeholder)], ""),
        (
            &[("package.json", r#"{"workspaces":["a"]}"#)],
            "npm test --workspaces --if-present",
        ),
        (
            &[
                ("go.mod", ""),
                ("package.json", r#"{"scripts":{"test":"jest"}}"#),
            ],
            "npm test && go test ./...",
        ),
        (&[("tests/test_a.py", PYTEST)], "python3 -m pytest"),
        (
            &[("tox.ini", "[pytest]"), ("test_a.py", UNITTEST)],
            "python3 -m pytest",
        ),
        (
            &[("setup.cfg", "[tool:pytest]"), ("src/a/__init__.py", "")],
            "PYTHONPATH=src python3 -m pytest",
        ),
        (
            &[("tests/test_a.py", UNITTEST)],
            "python3 -m unittest discover -s tests",
        ),
        (
            &[("tests/test_a.py", UNITTEST), ("tests/__init__.py", "")],
            "python3 -m unittest discover",
        ),
        (
            &[("a_test.py", UNITTEST)],
            "python3 -m unittest discover -p '*_test.py'",
        ),
        (
            &[("Makefile", "test := 1\ncheck: all\n\t./t")],
            "make check",
        ),
    ];
    for (files, want) in cases {
        assert_eq!(
            project(files).test_command().unwrap_or_default(),
            *want,
            "{files:?}"
        );
    }
}

#[test]
fn setup_installs_only_what_the_project_lists() {
    let needs_one = r#"{"devDependencies":{"a":"1"}}"#;
    let pyproject = "[build-system]\n[project]\ndependencies = ['a>=1']\n\
        [dependency-groups]\ndev = ['big']\ntest = ['b']";
    let cases: &[(Files, &str)] = &[
        (&[("package.json", r#"{"dependencies":{}}"#)], ""),
        (
            &[("test_a.py", UNITTEST), ("setup.py", "install_requires=[]")],
            "",
        ),
        (&[("go.mod", "module a")], ""),
        (&[("go.mod", "require b v1")], "go mod download"),
        (
            &[("package.json", needs_one)],
            "npm install --no-package-lock",
        ),
        (
            &[("package.json", needs_one), ("package-lock.json", "")],
            "npm ci",
        ),
        (
            &[("requirements.txt", "pytest>=7\n")],
            "python3 -c 'import pytest'",
        ),
        (
            &[("requirements.txt", "six\n")],
            "--quiet -r requirements.txt",
        ),
        (
            &[("tox.ini", "[testenv]\ndeps =\n  six\n  py27: mock\nx = 1")],
            "--quiet six",
        ),
        (&[("pyproject.toml", pyproject)], "--quiet 'a>=1' b -e ."),
    ];
    for (files, want) in cases {
        let setup = project(files).setup().join("\n");
        assert!(
            setup.contains(want) && setup.is_empty() == want.is_empty(),
            "{files:?}: {setup}"
        );
    }
}
