use super::Toolchain;

type Files<'a> = &'a [(&'a str, &'a str)];

const UNITTEST: &str = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): ...";
const PYTEST: &str = "def test_a(): ...";

fn project(files: Files) -> Toolchain {
    let owned = |&(path, text): &(&str, &str)| (path.to_owned(), text.to_owned());
    let owned = files.iter().map(owned);
    Toolchain(syntax::Project {
        paths: owned.clone().map(|(path, _)| path).collect(),
        texts: owned.collect(),
    })
}

#[test]
fn the_test_command_fits_the_layout() {
    let fits = |files: Files, want: &str| {
        let command = project(files).test_command().unwrap_or_default();
        assert_eq!(command, want, "{files:?}");
    };
    fits(&[("README.md", "")], "");
    let with_script = [("Cargo.toml", "[package]"), ("ci/test_a.py", PYTEST)];
    fits(&with_script, "cargo test");
    fits(&[("Cargo.toml", "[workspace]")], "cargo test --workspace");
    let placeholder = r#"{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}"#;
    fits(&[("package.json", placeholder)], "");
    let workspaces = ("package.json", r#"{"workspaces":["a"]}"#);
    fits(&[workspaces], "npm test --workspaces --if-present");
    let jest = ("package.json", r#"{"scripts":{"test":"jest"}}"#);
    fits(&[("go.mod", ""), jest], "npm test && go test ./...");
    let pytest = "python3 -m pytest";
    fits(&[("tests/test_a.py", PYTEST)], pytest);
    fits(&[("tox.ini", "[pytest]"), ("test_a.py", UNITTEST)], pytest);
    let in_src = [("setup.cfg", "[tool:pytest]"), ("src/a/__init__.py", "")];
    fits(&in_src, "PYTHONPATH=src python3 -m pytest");
    let (inside, beside) = (("tests/test_a.py", UNITTEST), ("a_test.py", UNITTEST));
    let package = ("tests/__init__.py", "");
    fits(&[inside], "python3 -m unittest discover -s tests");
    fits(&[inside, package], "python3 -m unittest discover");
    fits(&[beside], "python3 -m unittest discover -p '*_test.py'");
    let makefile = ("Makefile", "test := 1\ncheck: all\n\t./t");
    fits(&[makefile], "make check");
}

#[test]
fn setup_installs_only_what_the_project_lists() {
    let installs = |files: Files, want: &str| {
        let steps = project(files).steps().into_iter();
        let setup = Vec::from_iter(steps.map(|it| it.command)).join("\n");
        assert!(setup.contains(want), "{files:?}: {setup}");
        assert_eq!(setup.is_empty(), want.is_empty(), "{files:?}: {setup}");
    };
    installs(&[("package.json", r#"{"dependencies":{}}"#)], "");
    let needs_none = ("setup.py", "install_requires=[]");
    installs(&[("test_a.py", UNITTEST), needs_none], "");
    installs(&[("go.mod", "module a")], "");
    installs(&[("go.mod", "require b v1")], "go mod download");
    let needs_one = ("package.json", r#"{"devDependencies":{"a":"1"}}"#);
    installs(&[needs_one], "npm install --no-package-lock");
    installs(&[needs_one, ("package-lock.json", "")], "npm ci");
    let requiring = |text| [("requirements.txt", text)];
    installs(&requiring("pytest>=7\n"), "python3 -c 'import pytest'");
    installs(&requiring("six\n"), "--quiet -r requirements.txt");
    let tox = "[testenv]\ndeps =\n  six\n  py27: mock\nx = 1";
    installs(&[("tox.ini", tox)], "--quiet six");
    let pyproject = "[build-system]\n[project]\ndependencies = ['a>=1']\n\
                     [dependency-groups]\ndev = ['big']\ntest = ['b']";
    installs(&[("pyproject.toml", pyproject)], "--quiet 'a>=1' b -e .");
}
