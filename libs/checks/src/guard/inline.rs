//! Puts back the base's tests that share files with the code: item by item, wherever each has moved.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use syntax::{Addition, InlineTests, Language, TestCode, TestItem};

use super::context::{Context, Keep};
use crate::diff::Edit;
use crate::text::indent_at;

struct File<'a> {
    edit: &'a Edit,
    language: Language,
    tests: &'static InlineTests,
    before: &'a TestCode,
    after: &'a TestCode,
}

/// An item of the candidate: the index of its file, and its index there.
type Place = (usize, usize);
type Splice = (Range<usize>, String);

/// The new text of each file that needs one. `paths` are the candidate's.
pub(super) fn restore(
    context: &Context,
    paths: &BTreeSet<String>,
    keep: Keep,
) -> BTreeMap<String, String> {
    let files: Vec<File> = context.edits().iter().filter_map(File::read).collect();
    let is_excused = |file: &File, item: &TestItem| {
        let mut pairs = context
            .pairs
            .iter()
            .filter(|pair| pair.edit.path == file.edit.path);
        let is_green = pairs.any(|it| it.before.name == item.name && !it.is_specification);
        file.edit.declared || (keep == Keep::Changes && (is_green || !context.run.mends()))
    };
    let mut splices: Vec<Vec<Splice>> = vec![Vec::new(); files.len()];
    let mut claimed = BTreeSet::new();
    let mut waiting: Vec<(usize, &TestItem)> = Vec::new();
    for (index, file) in files.iter().enumerate() {
        waiting.extend(file.before.items.iter().map(|item| (index, item)));
    }
    // Close matches go first, so that a namesake elsewhere cannot take an item's place.
    for likeness in LIKENESSES {
        waiting.retain(|&(from, item)| {
            let Some((to, at)) = find(&files, from, item, likeness, &claimed) else {
                return true;
            };
            claimed.insert((to, at));
            if !is_excused(&files[from], item) {
                splices[to].extend(files[to].replace(at, files[from].text_of(item), keep));
            }
            false
        });
    }
    waiting.retain(|(from, item)| !is_excused(&files[*from], item));
    for (from, item) in waiting {
        splices[from].extend(files[from].bring_back(item, paths));
    }
    for (index, file) in files.iter().enumerate() {
        let items = file.after.items.iter().enumerate();
        let new = items.filter(|(at, _)| !claimed.contains(&(index, *at)));
        splices[index].extend(new.filter_map(|(_, item)| file.disarm(item, keep)));
    }
    let spliced = files.iter().zip(splices).filter(|(_, all)| !all.is_empty());
    spliced
        .map(|(file, all)| (file.edit.path.clone(), apply(file.edit.text_after(), all)))
        .collect()
}

#[derive(Clone, Copy)]
enum Likeness {
    Untouched,
    SameScope,
    MovedUntouched,
    SameFile,
    SameName,
}

const LIKENESSES: [Likeness; 5] = [
    Likeness::Untouched,
    Likeness::SameScope,
    Likeness::MovedUntouched,
    Likeness::SameFile,
    Likeness::SameName,
];

fn find(
    files: &[File],
    from: usize,
    wanted: &TestItem,
    likeness: Likeness,
    claimed: &BTreeSet<Place>,
) -> Option<Place> {
    for (to, file) in files.iter().enumerate() {
        for (at, item) in file.after.items.iter().enumerate() {
            if item.name != wanted.name || claimed.contains(&(to, at)) {
                continue;
            }
            let in_place = to == from && item.scope == wanted.scope;
            let untouched = same_code(file.text_now(item), files[from].text_of(wanted));
            let alike = match likeness {
                Likeness::Untouched => in_place && untouched,
                Likeness::SameScope => in_place,
                Likeness::MovedUntouched => untouched && !wanted.is_module,
                Likeness::SameFile => to == from,
                Likeness::SameName => !wanted.is_module && !wanted.name.starts_with('.'),
            };
            if alike {
                return Some((to, at));
            }
        }
    }
    None
}

impl<'a> File<'a> {
    fn read(edit: &'a Edit) -> Option<Self> {
        let [before, after] = edit.inline.as_ref()?;
        Some(Self {
            edit,
            language: edit.language()?,
            tests: edit.inline_tests()?,
            before,
            after,
        })
    }

    fn text_of(&self, base_item: &TestItem) -> &'a str {
        &self.edit.text_before()[base_item.range.clone()]
    }

    fn text_now(&self, item: &TestItem) -> &'a str {
        &self.edit.text_after()[item.range.clone()]
    }

    fn replace(&self, at: usize, original: &str, keep: Keep) -> Option<Splice> {
        let item = &self.after.items[at];
        let has_grown = keep != Keep::Nothing
            && !item.is_test
            && self.language.addition(original, self.text_now(item)) == Some(Addition::default());
        let differs = !has_grown && !same_code(self.text_now(item), original);
        differs.then(|| (item.range.clone(), original.to_owned()))
    }

    /// Returns an item that is nowhere in the candidate to its old scope, if it is still of use.
    fn bring_back(&self, item: &TestItem, paths: &BTreeSet<String>) -> Option<Splice> {
        self.edit.after.as_ref()?;
        let homes = (self.tests.module_paths)(&self.edit.path, &item.name);
        if item.is_module && !homes.iter().any(|it| paths.contains(it)) {
            return None;
        }
        let end = *self.after.scope_ends.get(&item.scope)?;
        Some((end..end, format!("\n{}\n", self.text_of(item))))
    }

    /// A new test is ignored, not removed, since unused code can fail a strict build. A new
    /// helper goes if the base's tests would call it in place of the real thing.
    fn disarm(&self, item: &TestItem, keep: Keep) -> Option<Splice> {
        if self.edit.declared {
            return None;
        }
        if !item.is_test {
            let shadows = !item.is_module && self.shadows(&item.name);
            return shadows.then(|| (item.range.clone(), String::new()));
        }
        let mark =
            (self.tests.ignore_new)(self.text_now(item)).filter(|_| keep != Keep::Additions)?;
        let start = item.range.start;
        let margin = indent_at(self.edit.text_after(), start);
        Some((start..start, format!("{mark}\n{margin}")))
    }

    /// Whether the base's tests use the name for something that is not their own.
    fn shadows(&self, name: &str) -> bool {
        let own = self.before.items.iter().any(|item| item.name == name);
        let is_local = self.edit.text_before().contains(&format!("let {name} "));
        let uses = |item: &TestItem| (self.tests.free_names)(self.text_of(item)).contains(name);
        !own && !is_local && self.before.items.iter().any(uses)
    }
}

/// Indentation changes when a test moves between an inline module and a file.
fn same_code(left: &str, right: &str) -> bool {
    left.lines().map(str::trim).eq(right.lines().map(str::trim))
}

fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let mut text = text.to_owned();
    for (range, replacement) in splices.into_iter().rev() {
        text.replace_range(range, &replacement);
    }
    text
}
