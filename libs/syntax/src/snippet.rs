//! Loose definitions, as a model writes them.

use crate::{
    Language,
    item::{Item, all},
    reading::Kind,
    text::{has_word, moved, words},
};

/// Some definitions that parse.
#[derive(Clone, Debug)]
pub struct Snippet {
    pub(crate) language: Language,
    pub(crate) text: String,
    pub(crate) items: Vec<Item>,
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
        let merging = &language.dialect().merging;
        let text = (merging.mend)(moved(code, first..code.len(), "") + "\n");
        let is_whole = |text: &str| language.broken_lines(text).is_empty();
        let (text, are_methods) = match is_whole(&text) {
            true => (text, false),
            false => ((merging.as_class)(&text).filter(|it| is_whole(it))?, true),
        };
        // A module of tests is only their wrapping, and the file has its own.
        let unwrap = |item: Item| match item.kind {
            _ if are_methods => item.members,
            Kind::Test if language.inline_tests().is_some() && !item.members.is_empty() => {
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
