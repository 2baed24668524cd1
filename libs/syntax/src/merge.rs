//! Puts loose definitions into a file, as a person would paste them. All that they do not name
//! keeps its bytes.

use crate::{
    Language,
    imports::{self, EXPORTS, Import},
    item::{Item, all},
    language::Kind,
    placing::Merger,
    text::{has_word, moved, words},
};

/// Some definitions that parse.
#[derive(Clone, Debug)]
pub struct Snippet {
    pub(crate) language: Language,
    pub(crate) text: String,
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

pub(crate) type Admit<'a> = &'a dyn Fn(Offer) -> bool;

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
            let merger = Merger::new(self, &file, admit);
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
    pub(crate) fn is_helper(&self, item: &Item) -> bool {
        let mut others = all(&self.items);
        others.retain(|it| it.kind == Kind::Definition && it.members.is_empty());
        others.retain(|other| !item.span.contains(&other.span.start));
        let uses = |other: &&Item| has_word(&self.text[other.span.clone()], &item.name);
        others.iter().any(uses)
    }

    pub(crate) fn is_method(&self, item: &Item) -> bool {
        let parameters = self.text[item.span.clone()].split_once('(');
        let first = parameters.and_then(|(_, rest)| words(rest.split([',', ')']).next()?).last());
        self.are_methods || (item.members.is_empty() && matches!(first, Some("self" | "cls")))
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
