//! Puts loose definitions into a file, as a person would paste them: each over the one of its
//! name, or else beside its like. All that they do not name keeps its bytes.

use crate::{
    Language,
    imports::{self, EXPORTS, Import},
    item::{Item, all},
    language::Kind,
    text::{has_word, indent_at, is_same, line_end, moved, spliced, words},
};

/// Some definitions that parse.
#[derive(Clone, Debug)]
pub struct Snippet {
    language: Language,
    text: String,
    items: Vec<Item>,
    /// They are methods that came without their class.
    are_methods: bool,
}

/// Something that a snippet would put into a file.
pub enum Offer<'a> {
    /// `is_helper`: something else in the snippet uses it.
    Code {
        name: &'a str,
        is_there: bool,
        is_helper: bool,
    },
    Test {
        code: &'a str,
        is_there: bool,
    },
    Import {
        name: &'a str,
    },
}

type Admit<'a> = &'a dyn Fn(Offer) -> bool;

impl Snippet {
    /// `None` if the code is broken.
    pub fn parse(language: Language, code: &str) -> Option<Snippet> {
        let first = code.find(|letter: char| !letter.is_whitespace())?;
        let mut text = moved(code, first..code.len(), "") + "\n";
        if language == Language::Python {
            text = with_parameters_mended(&text);
        }
        let as_class = format!("class Methods {{\n{text}}}\n");
        let is_whole = |text: &str| language.broken_lines(text).is_empty();
        let (text, are_methods) = match is_whole(&text) {
            true => (text, false),
            false if language.is_script() && is_whole(&as_class) => (as_class, true),
            false => return None,
        };
        // A module of tests is only their wrapping, and the file has its own.
        let unwrap = |item: Item| match (language, item.kind) {
            _ if are_methods => item.members,
            (Language::Rust, Kind::Test) if !item.members.is_empty() => {
                let members = item.members.into_iter();
                members.filter(|it| it.kind == Kind::Test).collect()
            }
            _ => vec![item],
        };
        Some(Snippet {
            items: language.items(&text).into_iter().flat_map(unwrap).collect(),
            language,
            text,
            are_methods,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let named = self.items.iter().filter(|item| item.is_named());
        named.map(|item| item.name.as_str())
    }

    /// A new method goes to the class that `hint` names first.
    pub fn merge_into(&self, file: &str, hint: &str, admit: Admit) -> String {
        let before = file;
        let (mut file, mut previous, mut exports) = (file.to_owned(), None, Vec::new());
        let plain_exports = |item: &Item| {
            (item.name == EXPORTS).then(|| imports::exported(&self.text[item.span.clone()]))?
        };
        let says_exports = self.names().any(|name| name == EXPORTS);
        for item in self.items.iter().filter(|item| item.is_named()) {
            if let Some(names) = plain_exports(item) {
                exports.extend(names);
                continue;
            }
            let merger = Merger {
                snippet: self,
                items: self.language.items(&file),
                file: &file,
                admit,
            };
            if !says_exports && item.kind == Kind::Definition && !self.is_helper(item) {
                exports.push(&item.name);
            }
            file = merger.put(item, previous, hint).unwrap_or(file.clone());
            previous = Some(item.name.as_str());
        }
        let statements = self.items.iter().filter(|item| item.kind == Kind::Import);
        let read = |item: &Item| Import::read(self.language, &self.text[item.span.clone()]);
        for import in statements.flat_map(read) {
            // A Rust trait is imported for its methods, and never named.
            let may_be_trait = self.language == Language::Rust && !self.has_tests();
            let is_needed = may_be_trait || import.names().any(|name| has_word(&file, name));
            if is_needed && import.names().all(|name| admit(Offer::Import { name })) {
                file = imports::add(self.language, before, &file, &import);
            }
        }
        imports::export(self.language, before, &file, &exports)
    }

    fn has_tests(&self) -> bool {
        self.items.iter().any(|item| item.kind == Kind::Test)
    }

    /// Whether another of the snippet's definitions uses it.
    fn is_helper(&self, item: &Item) -> bool {
        let mut others = all(&self.items);
        others.retain(|it| it.kind == Kind::Definition && it.members.is_empty());
        others.retain(|other| !item.span.contains(&other.span.start));
        let uses = |other: &&Item| has_word(&self.text[other.span.clone()], &item.name);
        others.iter().any(uses)
    }

    fn is_method(&self, item: &Item) -> bool {
        let parameters = self.text[item.span.clone()].split_once('(');
        let first = parameters.and_then(|(_, rest)| words(rest.split([',', ')']).next()?).last());
        self.are_methods || (item.members.is_empty() && matches!(first, Some("self" | "cls")))
    }
}

/// One state of the file, and one item to put into it.
struct Merger<'a> {
    snippet: &'a Snippet,
    file: &'a str,
    items: Vec<Item>,
    admit: Admit<'a>,
}

impl Merger<'_> {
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
    fn put(&self, item: &Item, previous: Option<&str>, hint: &str) -> Option<String> {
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
            let merger = Merger {
                items: self.snippet.language.items(&file),
                file: &file,
                ..*self
            };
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
        let is_rust_test = item.kind == Kind::Test && self.snippet.language == Language::Rust;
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
            .filter(|_| is_method || is_rust_test)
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
        let is_outer_python = self.snippet.language == Language::Python && indent.is_empty();
        let gap = match (neighbour.kind, item.kind) {
            (Kind::Variable, Kind::Variable) => "\n",
            (_, Kind::Definition | Kind::Test) if is_outer_python => "\n\n\n",
            _ => "\n\n",
        };
        let new = moved(&self.snippet.text, item.whole(), indent);
        let end = line_end(self.file, neighbour.span.end);
        Some(spliced(self.file, end..end, &format!("{gap}{indent}{new}")))
    }
}

/// A loose test takes `self` if it uses it, and no fixture that it does not use.
fn with_parameters_mended(code: &str) -> String {
    if code.contains("class ") || code.contains("@pytest") {
        return code.to_owned();
    }
    let mend = |line: &str| {
        let (head, rest) = line
            .split_once('(')
            .filter(|_| line.starts_with("def test"))?;
        let (parameters, tail) = rest.split_once(')')?;
        let body = code.replace(line, "");
        let is_used =
            |it: &&str| *it != "self" && words(it).next().is_some_and(|name| has_word(&body, name));
        let mut kept = Vec::from_iter(parameters.split(',').map(str::trim).filter(is_used));
        if has_word(&body, "self") || has_word(parameters, "self") {
            kept.insert(0, "self");
        }
        Some(format!("{head}({}){tail}", kept.join(", ")))
    };
    let lines = code.split_inclusive('\n');
    lines
        .map(|line| mend(line).unwrap_or(line.to_owned()))
        .collect()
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
