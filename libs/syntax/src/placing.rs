//! Where one definition goes in a file: over the one of its name, or else beside its like.

use crate::{
    Offer, Snippet,
    importing::EXPORTS,
    item::{Item, all},
    reading::Kind,
    snippet::Admit,
    text::{indent_at, is_same, line_end, moved, spliced, words},
};

/// One state of the file, and one item to put into it.
pub(crate) struct Merger<'a> {
    snippet: &'a Snippet,
    file: &'a str,
    items: Vec<Item>,
    admit: Admit<'a>,
}

impl<'a> Merger<'a> {
    pub(crate) fn new(snippet: &'a Snippet, file: &'a str, admit: Admit<'a>) -> Self {
        Merger {
            items: snippet.language.items(file),
            snippet,
            file,
            admit,
        }
    }

    fn code(&self, item: &Item) -> &str {
        &self.snippet.text[item.span.clone()]
    }

    fn admits(&self, item: &Item, is_there: bool) -> bool {
        let name = &item.name;
        (self.admit)(match item.kind {
            Kind::Test => Offer::Test {
                code: self.code(item),
                is_there,
            },
            _ => Offer::Code {
                name,
                is_there,
                is_helper: self.snippet.is_helper(item),
            },
        })
    }

    /// `None` leaves the file as it is.
    pub(crate) fn put(&self, item: &Item, previous: Option<&str>, hint: &str) -> Option<String> {
        let is_method = self.snippet.is_method(item);
        let outer = self.items.iter().filter(|_| !is_method);
        let inner = self.items.iter().flat_map(|it| all(&it.members));
        // Example code names its variables as fields are named.
        let inner = inner.filter(|it| item.kind != Kind::Variable && it.kind == item.kind);
        match self.namesake(item, outer).or(self.namesake(item, inner)) {
            Some(old) if !old.members.is_empty() && !item.members.is_empty() => {
                self.put_members(item)
            }
            Some(old) => self.replace(old, item),
            None if !self.admits(item, false) => None,
            None => match self.home(item, is_method, hint) {
                Some(home) => self.insert_after(home.members.last()?, item),
                None if is_method => None,
                None => self.add(item, previous),
            },
        }
    }

    /// Of several with the name, the one most like it.
    fn namesake<'i>(&self, item: &Item, among: impl Iterator<Item = &'i Item>) -> Option<&'i Item> {
        let likeness =
            |old: &Item| strsim::sorensen_dice(&self.file[old.span.clone()], self.code(item));
        let named = among.filter(|old| old.name == item.name);
        named.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    }

    fn put_members(&self, container: &Item) -> Option<String> {
        let mut file = self.file.to_owned();
        for member in container.members.iter().filter(|it| it.is_named()) {
            let merger = Merger::new(self.snippet, &file, self.admit);
            // Rust has any number of `impl` blocks for one type.
            let mut blocks = all(&merger.items);
            blocks.retain(|block| block.name == container.name);
            let present = || blocks.iter().flat_map(|block| &block.members);
            let merged = match merger.namesake(member, present()) {
                Some(old) => merger.replace(old, member),
                None if merger.admits(member, false) => {
                    merger.insert_after(present().last()?, member)
                }
                None => None,
            };
            file = merged.unwrap_or(file.clone());
        }
        Some(file)
    }

    /// What stood above the old one stays, unless the new one has its own.
    fn replace(&self, old: &Item, item: &Item) -> Option<String> {
        let (from, to) = match item.start < item.span.start && old.start < old.span.start {
            true => (item.whole(), old.whole()),
            false => (item.span.clone(), old.span.clone()),
        };
        let new = moved(&self.snippet.text, from, indent_at(self.file, to.start));
        let before = &self.file[to.clone()];
        let is_change = !is_same(before, &new) && !is_abridged(before, &new);
        (is_change && self.admits(item, true)).then(|| spliced(self.file, to, &new))
    }

    /// The class, `impl` block or module of tests in which a new item belongs, if any.
    fn home(&self, item: &Item, is_method: bool, hint: &str) -> Option<&Item> {
        let is_inline_test =
            item.kind == Kind::Test && self.snippet.language.inline_tests().is_some();
        let homes = self.items.iter().filter(|home| {
            let is_for_a_trait = home.kind != Kind::Test && home.name.contains(" for ");
            home.kind == item.kind && !home.members.is_empty() && !is_for_a_trait
        });
        let place = |home: &&Item| {
            let name = words(&home.name).last();
            let place = words(hint).position(|word| Some(word) == name);
            place.unwrap_or(usize::MAX)
        };
        homes
            .filter(|_| is_method || is_inline_test)
            .min_by_key(place)
    }

    /// A new item at the top level.
    fn add(&self, item: &Item, previous: Option<&str>) -> Option<String> {
        let is_example = match item.kind {
            Kind::Variable => !self.snippet.is_helper(item) && !is_constant(&item.name),
            _ => item.name == "main",
        };
        if is_example {
            return None;
        }
        if let Some(old) = self.items.iter().find(|old| self.is_renamed(old, item)) {
            return self.replace(old, item);
        }
        let mut backwards = self.items.iter().rev();
        let neighbour = match item.kind {
            Kind::Variable => {
                let is_early = |it: &&Item| !matches!(it.kind, Kind::Definition | Kind::Test);
                self.items.iter().take_while(is_early).last()
            }
            kind => backwards
                .clone()
                .find(|it| Some(it.name.as_str()) == previous && it.kind == kind)
                .or(backwards.clone().find(|it| it.kind == kind))
                .or(backwards.find(|it| it.name != EXPORTS)),
        };
        match neighbour {
            Some(neighbour) => self.insert_after(neighbour, item),
            None => {
                let gap = if self.file.is_empty() { "" } else { "\n" };
                let new = moved(&self.snippet.text, item.whole(), "");
                Some(format!("{new}\n{gap}{}", self.file))
            }
        }
    }

    fn is_renamed(&self, old: &Item, item: &Item) -> bool {
        let renamed = || self.file[old.span.clone()].replace(&old.name, &item.name);
        old.kind == Kind::Definition
            && !self.snippet.names().any(|name| name == old.name)
            && is_same(&renamed(), self.code(item))
    }

    fn insert_after(&self, neighbour: &Item, item: &Item) -> Option<String> {
        let indent = indent_at(self.file, neighbour.span.start);
        let merging = &self.snippet.language.dialect().merging;
        let gap = match (neighbour.kind, item.kind) {
            (Kind::Variable, Kind::Variable) => "\n",
            (_, Kind::Definition | Kind::Test) if indent.is_empty() => merging.gap,
            _ => "\n\n",
        };
        let new = moved(&self.snippet.text, item.whole(), indent);
        let end = line_end(self.file, neighbour.span.end);
        Some(spliced(self.file, end..end, &format!("{gap}{indent}{new}")))
    }
}

fn is_constant(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

/// Whether the new text has `...` where the old had code.
fn is_abridged(old: &str, new: &str) -> bool {
    let has_gap = |text: &str| {
        text.lines().map(str::trim).any(|line| {
            let comment = line.strip_prefix('#').or(line.strip_prefix("//"));
            line == "..." || comment.is_some_and(|it| it.trim_start().starts_with("..."))
        })
    };
    has_gap(new) && !has_gap(old)
}
