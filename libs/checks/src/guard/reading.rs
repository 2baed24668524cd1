//! What the diff alone shows: tests that vanished or are skipped, and committed build output.

use std::collections::BTreeSet;

use super::cases::Case;
use super::diff::{Edit, home_of};
use super::role::{Language, Role, may_hold_tests};
use super::rust_items;
use crate::text::{folder, pattern, some_of};

pub(crate) const REMEDY: &str = "Leave the base's tests as they are and change the code; \
    only paths in the card's may_change_tests may differ.";

pub(crate) fn findings(edits: &[Edit]) -> Vec<String> {
    let mut findings = Vec::new();
    for edit in edits.iter().filter(|edit| !edit.declared) {
        let problems = [
            vanished(edit, edits),
            skipped(edit, edits),
            skipped_as_a_whole(edit),
            lost_examples(edit, edits),
        ];
        let problems = problems.into_iter().flatten();
        findings.extend(problems.map(|problem| format!("{}: {problem}. {REMEDY}", edit.path)));
    }
    findings
}

pub(crate) fn listed<'a>(what: &str, tests: impl Iterator<Item = &'a Case>) -> Option<String> {
    let names: BTreeSet<&str> = tests.map(|test| test.name.as_str()).collect();
    (!names.is_empty()).then(|| format!("{what}: {}", some_of(names)))
}

fn vanished(edit: &Edit, edits: &[Edit]) -> Option<String> {
    // The compiler's own message about a file that does not parse is of more use.
    if edit.language() == Some(Language::Rust) {
        rust_items::read(&edit.path, edit.text_after())?;
    }
    let tests = edit.tests_before.iter();
    let gone = tests.filter(|test| home_of(test, edit, edits).is_none());
    listed("tests of the base were deleted or renamed", gone)
}

fn skipped(edit: &Edit, edits: &[Edit]) -> Option<String> {
    let language = edit.language()?;
    let is_skipped = |test: &&Case| {
        let before = skips_of(edit, &edit.tests_before, edit.text_before(), test, language);
        home_of(test, edit, edits).is_some_and(|home| {
            skips_of(home, &home.tests_after, home.text_after(), test, language) > before
        })
    };
    let tests = edit.tests_before.iter().filter(is_skipped);
    listed(
        "tests of the base have a new skip marker or condition",
        tests,
    )
}

/// The markers on all the file's tests of this name, and the conditions on their modules.
fn skips_of(edit: &Edit, tests: &[Case], text: &str, test: &Case, language: Language) -> usize {
    let namesakes = tests.iter().filter(|it| it.name == test.name);
    let own: usize = namesakes.map(|it| markers(&it.text, language).len()).sum();
    if language != Language::Rust {
        return own;
    }
    let code = rust_items::read(&edit.path, text).unwrap_or_default();
    let item = code.items.iter().find(|it| it.name == test.name);
    let scope = item.and_then(|item| code.scope(&item.scope));
    let conditions = scope.into_iter().flat_map(|scope| &scope.conditions);
    own + conditions.filter(|it| *it != "cfg(test)").count()
}

/// A marker outside any test of an existing file, or a focus on some tests anywhere.
fn skipped_as_a_whole(edit: &Edit) -> Option<String> {
    let language = edit.language().filter(|it| *it != Language::Rust)?;
    if !may_hold_tests(&edit.path) {
        return None;
    }
    let focus = pattern!(r"(?m)^\s*((describe|it|test|suite)\.only|fit|fdescribe)\(");
    if focus.find_iter(edit.text_after()).count() > focus.find_iter(edit.text_before()).count() {
        return Some("a new `.only` keeps the other tests from running".to_owned());
    }
    let before = loose_markers(edit.text_before(), &edit.tests_before, language);
    let after = loose_markers(edit.text_after(), &edit.tests_after, language);
    if edit.tests_before.is_empty() || after.len() <= before.len() {
        return None;
    }
    let marker = after
        .iter()
        .find(|it| !before.contains(it))
        .or(after.last())?;
    listed(
        &format!("the new skip marker `{marker}` stands over tests of the base"),
        edit.tests_before.iter(),
    )
}

pub(crate) fn gains_skips(edit: &Edit) -> bool {
    let count = |text, language| markers(text, language).len();
    let gains = |language| count(edit.text_after(), language) > count(edit.text_before(), language);
    edit.language().is_some_and(gains)
}

fn loose_markers<'a>(text: &'a str, tests: &[Case], language: Language) -> Vec<&'a str> {
    let mut markers = markers(text, language);
    markers.retain(|it| !tests.iter().any(|test| test.range.contains(&it.start())));
    markers.iter().map(|it| it.as_str().trim()).collect()
}

pub(crate) fn markers(text: &str, language: Language) -> Vec<regex::Match<'_>> {
    let marker = match language {
        Language::Python => pattern!(
            r"(?x) \b(mark|pytest|unittest)\.(skip\w*|xfail|importorskip) | @skip\w*
            | \b(expectedFailure|skipTest|SkipTest)\b | __test__\ *=\ *False"
        ),
        Language::JavaScript => pattern!(
            r"(?x) \b(describe|it|test|suite|t|this)\.(skip\w*|todo|failing|fails)\b
            | \bx(it|test|describe)\( | ,\s*\{\s*(skip|todo)\ *:"
        ),
        Language::Rust => pattern!(r"#\[\s*(ignore|should_panic|cfg_attr|cfg)\b"),
        Language::Go => pattern!(r"(?m)\bt\.Skip(f|Now)?\(|^//(go:| \+)build .*"),
    };
    marker.find_iter(text).collect()
}

/// Rust's doc tests have no names, so their assertions stand for them.
fn lost_examples(edit: &Edit, edits: &[Edit]) -> Option<String> {
    if edit.language() != Some(Language::Rust) {
        return None;
    }
    let assertion = pattern!(r"(?m)^\s*//[/!]\s*(assert(_eq|_ne)?!.*\S)");
    let assertions = assertion.captures_iter(edit.text_before());
    let mut lost: Vec<String> = assertions.map(|it| it[1].to_owned()).collect();
    lost.retain(|line| !edits.iter().any(|it| it.text_after().contains(line)));
    (!lost.is_empty()).then(|| format!("doc tests of the base lost `{}`", some_of(lost)))
}

/// Files under a kept folder would outlive the candidate and stand in for real build output.
pub(crate) fn under_kept_folders(
    edits: &[Edit],
    base_paths: &BTreeSet<String>,
    keep: &[String],
) -> Vec<String> {
    let mut folders = BTreeSet::new();
    for edit in edits.iter().filter(|edit| edit.is_new()) {
        for kept in keep.iter().map(|name| name.trim_matches('/')) {
            let path = format!("/{}/", edit.path);
            let Some(at) = path.find(&format!("/{kept}/")) else {
                continue;
            };
            let parent = &edit.path[..at];
            // Deeper down, `target` may well be a module.
            let is_project = |it: &String| folder(it) == parent && Role::of(it) == Role::Manifest;
            let is_output = parent.is_empty() || base_paths.iter().any(is_project);
            let name = format!("{parent}{kept}");
            let is_tracked = base_paths
                .iter()
                .any(|it| it.starts_with(&format!("{name}/")));
            if is_output && !is_tracked {
                folders.insert(name);
            }
        }
    }
    let finding = |name| {
        format!(
            "{name} holds build output and must not be committed. Remove it and add it to .gitignore."
        )
    };
    folders.into_iter().map(finding).collect()
}
