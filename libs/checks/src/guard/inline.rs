//! Puts back the base's tests that share files with the code: item by item, wherever each has moved.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use syntax::{Addition, TestItem};

use super::context::{Context, Keep};
use super::matching::claim;
use crate::diff::Edit;
use crate::text::indent_at;

/// An item of the base or of the candidate.
#[derive(Clone, Copy)]
struct Found<'a> {
    edit: &'a Edit,
    item: &'a TestItem,
    code: &'a str,
}

type Splice = (Range<usize>, String);

/// The new text of each file that needs one. `paths` are the candidate's.
pub(super) fn restore<'a>(
    context: &Context<'a>,
    paths: &BTreeSet<String>,
    keep: Keep,
) -> BTreeMap<String, String> {
    let is_excused = |Found { edit, item, .. }: Found<'a>| {
        let mut pairs = context.pairs_in(edit);
        let is_green = pairs.any(|it| it.before.name == item.name && !it.is_specification);
        edit.declared || (keep == Keep::Changes && (is_green || !context.run.mends()))
    };
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for edit in context.edits() {
        if let Some([before, after]) = &edit.inline {
            old.extend(found(edit, &before.items, edit.text_before()));
            new.extend(found(edit, &after.items, edit.text_after()));
        }
    }
    let likenesses: [fn(Found<'a>, Found<'a>) -> bool; 5] = [
        |old, new| old.is_in_place(new) && old.has_code_of(new),
        Found::is_in_place,
        |old, new| old.is_namesake(new) && old.has_code_of(new) && !old.item.is_module,
        |old, new| old.is_namesake(new) && old.edit.path == new.edit.path,
        |old, new| old.is_namesake(new) && !old.item.is_module && !old.item.name.starts_with('.'),
    ];
    let matches = claim(&old, &mut new, &likenesses);
    let mut splices: BTreeMap<&str, Vec<Splice>> = BTreeMap::new();
    let mut add = |edit: &'a Edit, splice| splices.entry(&edit.path).or_default().extend(splice);
    let pairs = old.into_iter().zip(matches);
    for (old, now) in pairs.filter(|(it, _)| !is_excused(*it)) {
        match now {
            Some(now) => add(now.edit, now.replace_with(old, keep)),
            None => add(old.edit, old.bring_back(paths)),
        }
    }
    for new in new.into_iter().filter(|it| !it.edit.declared) {
        add(new.edit, new.disarm(keep));
    }
    let spliced = |edit: &Edit| {
        let all = splices.remove(edit.path.as_str())?;
        (!all.is_empty()).then(|| (edit.path.clone(), apply(edit.text_after(), all)))
    };
    context.edits().filter_map(spliced).collect()
}

fn found<'a>(
    edit: &'a Edit,
    items: &'a [TestItem],
    text: &'a str,
) -> impl Iterator<Item = Found<'a>> {
    items.iter().map(move |item| Found {
        edit,
        item,
        code: &text[item.range.clone()],
    })
}

impl Found<'_> {
    fn is_namesake(self, other: Self) -> bool {
        self.item.name == other.item.name
    }

    fn is_in_place(self, other: Self) -> bool {
        let is_in_file = self.edit.path == other.edit.path;
        self.is_namesake(other) && is_in_file && self.item.scope == other.item.scope
    }

    /// Indentation changes when a test moves between an inline module and a file.
    fn has_code_of(self, other: Self) -> bool {
        let lines = |code| str::lines(code).map(str::trim);
        lines(self.code).eq(lines(other.code))
    }

    fn replace_with(self, old: Self, keep: Keep) -> Option<Splice> {
        let language = self.edit.language().filter(|_| !self.has_code_of(old))?;
        let has_grown = keep != Keep::Nothing
            && !self.item.is_test
            && language.addition(old.code, self.code) == Some(Addition::default());
        (!has_grown).then(|| (self.item.range.clone(), old.code.to_owned()))
    }

    /// Returns an item that is nowhere in the candidate to its old scope, if it is still of use.
    fn bring_back(self, paths: &BTreeSet<String>) -> Option<Splice> {
        let Found { edit, item, code } = self;
        let [_, after] = edit.inline.as_ref().filter(|_| edit.after.is_some())?;
        let homes = (edit.inline_tests()?.module_paths)(&edit.path, &item.name);
        if item.is_module && !homes.iter().any(|it| paths.contains(it)) {
            return None;
        }
        let end = *after.scope_ends.get(&item.scope)?;
        Some((end..end, format!("\n{code}\n")))
    }

    /// A new test is ignored, not removed, since unused code can fail a strict build. A new
    /// helper goes if the base's tests would call it in place of the real thing.
    fn disarm(self, keep: Keep) -> Option<Splice> {
        let Found { edit, item, code } = self;
        if !item.is_test {
            let shadows = !item.is_module && is_taken_from_outside(edit, &item.name);
            return shadows.then(|| (item.range.clone(), String::new()));
        }
        let mark = (edit.inline_tests()?.ignore_new)(code).filter(|_| keep != Keep::Additions)?;
        let start = item.range.start;
        let margin = indent_at(edit.text_after(), start);
        Some((start..start, format!("{mark}\n{margin}")))
    }
}

/// Whether the base's tests use the name for something that is not their own.
fn is_taken_from_outside(edit: &Edit, name: &str) -> bool {
    let (Some([before, _]), Some(tests)) = (&edit.inline, edit.inline_tests()) else {
        return false;
    };
    let text = edit.text_before();
    let own = before.items.iter().any(|item| item.name == name);
    let is_local = text.contains(&format!("let {name} "));
    let uses = |item: &TestItem| (tests.free_names)(&text[item.range.clone()]).contains(name);
    !own && !is_local && before.items.iter().any(uses)
}

fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let mut text = text.to_owned();
    for (range, replacement) in splices.into_iter().rev() {
        text.replace_range(range, &replacement);
    }
    text
}
