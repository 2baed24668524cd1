//! From a model's answer to the files that it means.

use std::collections::{BTreeMap, BTreeSet};

use proto::{Excerpt, Opening};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use syntax::{Language, Offer, Snippet};

use super::questions::test_file;

/// Enough of a word to know it in another form.
const STEM_BYTES: usize = 5;

const ASSERTIONS: [&str; 7] = [
    "assert", "expect(", "raises(", ".should", " t.", "\tt.", "require.",
];

/// Text by path.
pub(super) type Files = BTreeMap<String, String>;

/// A code block that parses, and the words that stood before it.
#[derive(Clone)]
pub(super) struct Block {
    title: String,
    snippet: Snippet,
}

pub(super) struct Drafter<'a> {
    opening: &'a Opening,
    language: Language,
}

impl<'a> Drafter<'a> {
    pub(super) fn new(opening: &'a Opening) -> Option<Self> {
        let language = Language::of(&opening.excerpts.first()?.path)?;
        Some(Drafter { opening, language })
    }

    fn sources(&self) -> impl Iterator<Item = &'a Excerpt> + Clone {
        self.opening.excerpts.iter().filter(|it| !it.is_test)
    }

    /// An answer with no fence is taken as one block.
    pub(super) fn blocks(&self, answer: &str) -> Vec<Block> {
        let (mut found, mut title, mut code) = (Vec::new(), String::new(), None::<String>);
        for event in Parser::new(answer) {
            match (event, &mut code) {
                (Event::Start(Tag::CodeBlock(_)), _) => code = Some(String::new()),
                (Event::End(TagEnd::CodeBlock), _) => {
                    found.extend(code.take().map(|code| (std::mem::take(&mut title), code)));
                }
                (Event::Text(text), Some(code)) => code.push_str(&text),
                (Event::Start(Tag::Heading { .. }), None) => title.clear(),
                (Event::Text(text) | Event::Code(text), None) => title.push_str(&text),
                _ => {}
            }
        }
        // A function that was cut off can still parse.
        if answer.matches("```").count() % 2 == 1 {
            found.pop();
        }
        if !answer.contains("```") {
            found = vec![(String::new(), answer.to_owned())];
        }
        let parse = |(title, code): (String, String)| {
            let snippet = Snippet::parse(self.language, &code)?;
            let title = format!("{title} {}", code.lines().next().unwrap_or_default());
            Some(Block { title, snippet })
        };
        found.into_iter().filter_map(parse).collect()
    }

    /// Each definition goes to the file that has its name, and a new one to its block's file.
    /// Tests are left out: code that brought its own would only agree with itself.
    pub(super) fn with_code(&self, files: &Files, blocks: &[Block]) -> Files {
        let mut files = files.clone();
        for block in blocks {
            let Some(home) = self.home(&files, block) else {
                continue;
            };
            let before = files.clone();
            let has = |path: &str, name: &str| {
                let text = before.get(path);
                text.is_some_and(|text| self.language.defines(text, name))
            };
            for source in self.sources() {
                let is_home = source.path == home;
                let is_elsewhere = |name: &str| {
                    let mut others = self.sources().filter(|other| other.path != home);
                    !has(home, name) && others.any(|other| has(&other.path, name))
                };
                let admit = |offer: Offer| match offer {
                    Offer::Test { .. } => false,
                    Offer::Import { .. } => is_home,
                    Offer::Code {
                        name,
                        is_there: true,
                        ..
                    } => is_home || !has(home, name),
                    Offer::Code {
                        name, is_helper, ..
                    } => {
                        let is_wanted = is_helper || is_asked_for(name, &self.opening.task);
                        is_home && is_wanted && !is_elsewhere(name)
                    }
                };
                if let Some(text) = files.get_mut(&source.path) {
                    *text = block.snippet.merge_into(text, &self.hint(source), &admit);
                }
            }
        }
        files
    }

    /// The file that a block's title names, else the one with most of its names, else the first.
    fn home(&self, files: &Files, block: &Block) -> Option<&'a str> {
        let fit = |source: &&Excerpt| {
            let text = files.get(&source.path).map_or("", String::as_str);
            let names = block.snippet.names();
            let known = names.filter(|name| self.language.defines(text, name));
            (block.title.rfind(&source.path), known.count())
        };
        let sources = Vec::from_iter(self.sources());
        Some(&sources.into_iter().rev().max_by_key(fit)?.path)
    }

    /// Only tests are taken, or a test could bring the code that it is to test.
    pub(super) fn with_test(&self, files: &Files, blocks: &[Block], may_change: bool) -> Files {
        let mut files = files.clone();
        let Some(test) = test_file(self.opening) else {
            return files;
        };
        let names = |source: &'a Excerpt| {
            Some((&source.path, self.language.names(files.get(&source.path)?)))
        };
        let modules: Vec<(&String, BTreeSet<String>)> = self.sources().filter_map(names).collect();
        let Some(text) = files.get_mut(&test.path) else {
            return files;
        };
        let is_ours = |name: &str| modules.iter().any(|(_, names)| names.contains(name));
        // A model guesses our modules' paths, so the file's own imports are extended first.
        let only_tests = |offer: Offer| match offer {
            Offer::Test { code, is_there } => (may_change || !is_there) && asserts(code),
            Offer::Code { .. } | Offer::Import { .. } => false,
        };
        let only_imports = |offer: Offer| match offer {
            Offer::Import { name } => self.language != Language::Rust || !is_ours(name),
            Offer::Code { .. } | Offer::Test { .. } => false,
        };
        let (before, hint) = (text.clone(), self.hint(test));
        for block in blocks {
            *text = block.snippet.merge_into(text, &hint, &only_tests);
        }
        if *text != before {
            for (path, names) in &modules {
                *text = self.language.import_used(&before, text, path, names);
            }
            for block in blocks {
                *text = block.snippet.merge_into(text, &hint, &only_imports);
            }
        }
        files
    }

    /// What the code has that the base has not, by which a test can call it.
    pub(super) fn new_signatures(&self, base: &Files, code: &Files) -> Vec<String> {
        let signatures = |files: &Files| -> BTreeSet<String> {
            let texts = files.values();
            texts.flat_map(|it| self.language.signatures(it)).collect()
        };
        Vec::from_iter(&signatures(code) - &signatures(base))
    }

    /// A new test takes a new function's name, unless a test has that already.
    pub(super) fn start_of_test(
        &self,
        file: &Excerpt,
        base: &Files,
        signatures: &[String],
    ) -> String {
        let tests = base.get(&file.path).map_or("", String::as_str);
        let mut names = signatures
            .iter()
            .filter_map(|it| Some(it.split_once('(')?.0));
        let name = names.find(|name| !syntax::has_word(tests, &format!("test_{name}")));
        self.language.start_of_test(&file.text, name)
    }

    fn hint(&self, excerpt: &Excerpt) -> String {
        format!("{}\n{}", self.opening.task, excerpt.text)
    }
}

/// A test that only calls a new function fails without it, and passes on any.
fn asserts(test: &str) -> bool {
    let body = test.split_once('\n').map_or("", |(_, body)| body);
    ASSERTIONS.iter().any(|word| body.contains(word))
}

/// A model at a loss adds a function that nobody asked for, and then a test of that.
fn is_asked_for(name: &str, goal: &str) -> bool {
    let goal = goal.to_lowercase();
    let name = heck::AsSnakeCase(name).to_string();
    let telling = Vec::from_iter(name.split('_').filter(|word| word.len() > 2));
    let is_in_goal = |word: &&str| goal.contains(&word[..word.floor_char_boundary(STEM_BYTES)]);
    let found = telling.iter().copied().filter(is_in_goal).count();
    goal.contains(&name) || (found > 0 && found * 2 >= telling.len())
}
