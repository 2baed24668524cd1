//! A submission's changes, file by file.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use repo::{ChangeKind, Store};
use syntax::{Case, CodeChange, Language};

use crate::layout::role::{Role, is_prose};
use crate::path_set::PathSet;
use crate::suite::cases;

/// A larger file is generated or is data, and is treated as if it were empty.
const TEXT_BYTES_MAX: usize = 1 << 20;

pub(crate) struct Edit {
    pub path: String,
    pub role: Role,
    /// `None` where the file does not exist.
    pub before: Option<String>,
    pub after: Option<String>,
    pub tests_before: Vec<Case>,
    pub tests_after: Vec<Case>,
    /// The tests that both sides have alike.
    unchanged: BTreeSet<Likeness>,
    /// Kept, since finding out parses both sides.
    test_sections_differ: bool,
    /// What changed in the code of a source file that can be parsed, if anything did.
    pub code: Option<CodeChange>,
    /// Whether the card's `may_change_tests` covers the path.
    pub declared: bool,
}

pub(crate) async fn read_edits(
    store: &Store,
    tip: &str,
    candidate: &str,
    may_change_tests: &[String],
) -> Result<Vec<Edit>> {
    let declared = PathSet::new(may_change_tests);
    let changes = store.changes(tip, candidate).await?;
    let paths = Vec::from_iter(changes.iter().map(|change| change.path.as_str()));
    let old = store.read_all(tip, &paths).await?;
    let new = store.read_all(candidate, &paths).await?;
    let edit = |change: &repo::Change| {
        let path = &change.path;
        let text = |files: &[(String, Vec<u8>)]| {
            let found = files.iter().find(|(it, _)| it == path);
            let is_read = |bytes: &&Vec<u8>| bytes.len() <= TEXT_BYTES_MAX;
            let bytes = found.map(|(_, bytes)| bytes).filter(is_read);
            bytes.map_or(String::new(), |it| String::from_utf8_lossy(it).into_owned())
        };
        let before = (change.kind != ChangeKind::Added).then(|| text(&old));
        let after = (change.kind != ChangeKind::Deleted).then(|| text(&new));
        Edit::new(path.clone(), before, after, declared.contains(path))
    };
    Ok(changes.iter().map(edit).collect())
}

impl Edit {
    fn new(path: String, before: Option<String>, after: Option<String>, declared: bool) -> Self {
        let role = Role::of(&path);
        let old = before.as_deref().unwrap_or_default();
        let new = after.as_deref().unwrap_or_default();
        let language = Language::of(&path).filter(|_| role == Role::Source);
        let (tests_before, tests_after) = (cases(&path, old), cases(&path, new));
        let likenesses = |tests: &[Case]| BTreeSet::from_iter(tests.iter().map(likeness));
        let sections = |text: &str| {
            let language = Language::of(&path).into_iter();
            let sections = language.flat_map(|it| it.test_sections(text));
            Vec::from_iter(sections.map(|range| text[range].to_owned()))
        };
        Self {
            test_sections_differ: sections(old) != sections(new),
            unchanged: &likenesses(&tests_before) & &likenesses(&tests_after),
            tests_before,
            tests_after,
            code: language.and_then(|language| language.change(old, new)),
            role,
            path,
            before,
            after,
            declared,
        }
    }

    pub(crate) fn is_new(&self) -> bool {
        self.before.is_none()
    }

    pub(crate) fn language(&self) -> Option<Language> {
        Language::of(&self.path)
    }

    pub(crate) fn is_prose(&self) -> bool {
        self.role == Role::Source && is_prose(&self.path)
    }

    /// Whether it changes what the product is made of: not its tests, comments or documents.
    pub(crate) fn changes_product(&self) -> bool {
        match self.role {
            Role::Source if self.language().is_some() => self.code.is_some(),
            Role::Source => !self.is_prose(),
            Role::Manifest | Role::Launcher => true,
            Role::Test | Role::Settings => false,
        }
    }

    /// Whether it changes a test, or something that only tests use.
    pub(crate) fn changes_tests(&self) -> bool {
        matches!(self.role, Role::Test | Role::Settings) || self.test_sections_differ
    }

    pub(crate) fn text_before(&self) -> &str {
        self.before.as_deref().unwrap_or_default()
    }

    pub(crate) fn text_after(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }

    pub(crate) fn had(&self, name: &str) -> bool {
        self.tests_before.iter().any(|test| test.name == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.tests_after.iter().any(|test| test.name == name)
    }

    /// Whether some test of the base reads differently now, or left the file.
    pub(crate) fn touches(&self, test: &Case) -> bool {
        !self.unchanged.contains(&likeness(test))
    }

    /// The file's tests that the base does not have here as they are now.
    pub(crate) fn fresh_tests(&self) -> impl Iterator<Item = &Case> {
        self.tests_after.iter().filter(|now| self.touches(now))
    }
}

/// A digest of a test's name and of what it does.
type Likeness = u64;

fn likeness(case: &Case) -> Likeness {
    let mut hasher = DefaultHasher::new();
    (&case.name, &case.body, &case.conditions).hash(&mut hasher);
    hasher.finish()
}

/// The file that now holds a test of `from`: the same file, or one that the test moved to.
pub(crate) fn home_of<'a>(test: &Case, from: &'a Edit, edits: &'a [Edit]) -> Option<&'a Edit> {
    if from.has(&test.name) {
        return Some(from);
    }
    let gained = |edit: &&Edit| {
        let is_akin = edit.language().is_some_and(|it| it.is_akin_to(&from.path));
        is_akin && edit.has(&test.name) && !edit.had(&test.name)
    };
    // Several files may gain a test of a common name; an unchanged body tells which is meant.
    let homes = edits.iter().filter(gained);
    homes.min_by_key(|home| home.touches(test))
}
