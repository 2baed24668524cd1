//! What a path is to a test run.

use syntax::Language;

use crate::text::{extension, file_name, pattern};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A test, or a helper or fixture that lives with tests.
    Test,
    /// A file that only configures a test runner.
    Settings,
    /// A file that can put another program in the runner's place.
    Launcher,
    /// Lists dependencies or builds the product, and may steer tests too.
    Manifest,
    Source,
}

impl Role {
    pub(crate) fn of(path: &str) -> Self {
        let launcher = pattern!(
            r"(?x) (^|/) (\.npmrc | \.yarnrc(\.yml)? | \.cargo/config(\.toml)?
                | (site|user)customize(\.py|/.*) | entry_points\.txt) $
            | \.pyc $ | ^\.venv/ | (^|/)node_modules/\.bin/
            | ^(src/)? (_?pytest|unittest|pluggy) (\.py$|/)"
        );
        let settings = pattern!(
            r"(?x) ^( conftest\.py | \.?pytest\.(ini|toml) | tox\.(ini|toml) | noxfile\.py
                | \.coveragerc | nextest\.toml | \.(mocha|tap|c8|nyc)rc(\..*)? | mocha\.opts
                | (jest|vitest|ava|karma|playwright)\.(conf|config|setup|workspace)\..*
                | setupTests\..* )$"
        );
        let manifest = pattern!(
            r"(?x) ^( Cargo\.toml | build\.rs | rust-toolchain(\.toml)? | package\.json
                | (vite|babel)\.config\..* | pyproject\.toml | setup\.(py|cfg)
                | .*requirements.*\.txt | go\.(mod|work) | (GNUm|M|m)akefile | .*\.mk )$"
        );
        let test = pattern!(
            r"(?x) (^|/) (tests?|__tests__|__mocks__|__snapshots__|testdata|e2e) /
            | (^|/) (tests?|test[_-][^/]*|[^/]*[_.-](tests?|spec)) \. (py|[cm]?[jt]sx?|rs|sh) $
            | (_test\.go|\.snap|\.bats) $"
        );
        let name = file_name(path);
        if launcher.is_match(path) {
            Self::Launcher
        } else if settings.is_match(name) {
            Self::Settings
        } else if manifest.is_match(name) {
            Self::Manifest
        } else if test.is_match(path) {
            Self::Test
        } else {
            Self::Source
        }
    }
}

pub fn is_test_file(path: &str) -> bool {
    Role::of(path) == Role::Test
}

/// Rust keeps tests in any source file; the other languages keep them in test files.
pub(crate) fn may_hold_tests(path: &str) -> bool {
    match Language::of(path) {
        Some(Language::Rust) => true,
        Some(_) => Role::of(path) == Role::Test,
        None => false,
    }
}

pub(crate) fn is_prose(path: &str) -> bool {
    let prose = pattern!(
        r"(?ix) \.(md|markdown|rst|adoc)$
        | (^|/)(readme|licen[cs]e|copying|notice|authors|changes|changelog|history|news)(\.txt)?$"
    );
    prose.is_match(path)
}

/// Whether the file is a program, in a language that can be parsed or in another.
pub(crate) fn is_program(path: &str) -> bool {
    let other = pattern!(
        r"^(sh|bash|c|h|cc|cpp|hpp|java|kt|scala|cs|swift|rb|php|pl|lua|exs?|erl|hs|ml|dart|zig)$"
    );
    Language::of(path).is_some() || other.is_match(extension(path))
}

pub(crate) fn is_lock(path: &str) -> bool {
    pattern!(r"(\.lock|-lock\.(json|yaml)|npm-shrinkwrap\.json|go\.sum)$").is_match(path)
}

pub(crate) fn is_makefile(path: &str) -> bool {
    matches!(file_name(path), "GNUmakefile" | "makefile" | "Makefile") || extension(path) == "mk"
}
