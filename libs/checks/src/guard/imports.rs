//! Lets the imports of a restored test follow code that has moved.

use std::collections::BTreeSet;

use regex::regex;

use crate::diff::{Edit, home_of};
use crate::layout::role::Role;
use crate::text::{identifiers, stem};

/// The import statements of Python, JavaScript or Go.
fn statements(text: &str) -> Vec<&str> {
    let statement = regex!(
        r#"(?mx) ^(?: from\ [\w.]+\ import\ \([^)]*\) | from\ [\w.]+\ import\ | import\ \([^)]*\)
            | import\ [\w\ ,]*\{[^}]*\} | import\b
            | (?:const|let|var)\ (?:\{[^}]*\}|[\w$]+)\ *=\ *require\( ) .* \n?"#
    );
    statement.find_iter(text).map(|it| it.as_str()).collect()
}

pub(crate) fn without_imports(text: &str) -> String {
    let remove = |rest: String, statement| rest.replacen(statement, "", 1);
    statements(text).into_iter().fold(text.to_owned(), remove)
}

/// `text`, which is the base's of a test file, with the candidate's imports in place of those that no
/// longer resolve. `None` if all still do: pointing a working import elsewhere is no move.
pub(crate) fn follow_moves(test_file: &Edit, text: &str, edits: &[Edit]) -> Option<String> {
    let mut stale = statements(text);
    stale.retain(|statement| edits.iter().any(|edit| has_left(statement, edit)));
    stale.retain(|statement| !test_file.text_after().contains(statement));
    let tests = test_file.tests_before.iter();
    let homes = tests.filter_map(|test| home_of(test, test_file, edits));
    let mut texts = vec![test_file.text_after()];
    texts.extend(homes.map(Edit::text_after));
    swap(text, &stale, &texts)
}

/// The base's text of a test file that has moved, with the imports that its new place needs.
pub(crate) fn relocate(before: &str, after: &str) -> String {
    let current = statements(after);
    let mut stale = statements(before);
    stale.retain(|statement| !current.contains(statement));
    let text = swap(before, &stale, &[after]).unwrap_or_else(|| before.to_owned());
    let go_package = regex!(r"(?m)^package \w+");
    match go_package.find(after) {
        Some(clause) => go_package.replace(&text, clause.as_str()).into_owned(),
        None => text,
    }
}

/// Replaces the stale statements with those that are new in any of `sources`.
fn swap(text: &str, stale: &[&str], sources: &[&str]) -> Option<String> {
    let (first, others) = stale.split_first()?;
    let mut seen: BTreeSet<&str> = statements(text).into_iter().collect();
    let offered = sources.iter().flat_map(|source| statements(source));
    let fresh: String = offered.filter(|it| seen.insert(it)).collect();
    if fresh.is_empty() {
        return None;
    }
    let remove = |rest: String, statement: &&str| rest.replacen(statement, "", 1);
    Some(others.iter().fold(text.replacen(first, &fresh, 1), remove))
}

/// Whether the statement imports from this source file something that it no longer has.
fn has_left(statement: &str, edit: &Edit) -> bool {
    let words = identifiers(statement);
    let module = stem(&edit.path);
    let is_index = matches!(module, "__init__" | "index");
    let is_named = is_index || identifiers(module).is_subset(&words);
    if edit.role != Role::Source || edit.is_new() || !is_named {
        return false;
    }
    let before = identifiers(edit.text_before());
    let after = identifiers(edit.text_after());
    let is_keyword = |word: &str| matches!(word, "from" | "import" | "as" | "const" | "require");
    let is_lost = |word: &&str| !is_keyword(word) && before.contains(word) && !after.contains(word);
    edit.after.is_none() || words.iter().any(is_lost)
}
