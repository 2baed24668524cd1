//! References between the target files and the rest.

use foldhash::{HashMap, HashSet};
use heck::ToSnakeCase;

use crate::index::{File, FileId, Index, WordId};
use crate::kind::{Kind, is_test_word, module_name};
use crate::line::is_compound;

/// A name defined in more files than this, such as `new`, points at none of them.
const DEFINERS_MAX: usize = 3;
/// Counting only the strongest few keeps a huge file from being related to everything.
const WORDS_MAX: usize = 4;

/// The names that tie one file to a target, each with its weight.
#[derive(Default)]
pub(crate) struct Link {
    pub words: Vec<(WordId, f32)>,
    pub strength: f32,
}

/// For each file, its strongest link to any target, in either direction.
pub(crate) fn links(index: &Index, targets: &[FileId]) -> Vec<Link> {
    let definers = definers(index);
    let mut links: Vec<_> = index.files.iter().map(|_| Link::default()).collect();
    for (place, target) in targets.iter().enumerate() {
        let target = Target::new(index, &index.files[*target]);
        for (file, best) in index.files.iter().zip(&mut links) {
            let mut words = target.shared_words(index, file, &definers);
            words.sort_by(|a, b| b.1.total_cmp(&a.1));
            let sum: f32 = words.iter().take(WORDS_MAX).map(|(_, weight)| weight).sum();
            let strength =
                sum * nearness(&file.path, &target.file.path) / (1.0 + place as f32 / 2.0);
            if strength > best.strength {
                *best = Link { words, strength };
            }
        }
    }
    links
}

/// How many code files define each word.
fn definers(index: &Index) -> Vec<usize> {
    let mut definers = vec![0; index.words.len()];
    let code = index.files.iter().filter(|file| file.kind == Kind::Code);
    for mention in code.flat_map(|file| &file.mentions) {
        definers[mention.word] += usize::from(mention.is_defined);
    }
    definers
}

struct Target<'a> {
    file: &'a File,
    module: Option<WordId>,
    is_defined: HashMap<WordId, bool>,
    imports: HashSet<WordId>,
}

impl<'a> Target<'a> {
    fn new(index: &Index, file: &'a File) -> Self {
        let mentions = || file.mentions.iter();
        let imported = mentions().filter(|it| it.is_imported);
        Self {
            file,
            module: index.id(module_name(&file.path)),
            is_defined: mentions().map(|it| (it.word, it.is_defined)).collect(),
            imports: imported.map(|it| it.word).collect(),
        }
    }

    fn shared_words(&self, index: &Index, file: &File, definers: &[usize]) -> Vec<(WordId, f32)> {
        if !matches!(file.kind, Kind::Code | Kind::Test) {
            return Vec::new();
        }
        let rarity = |word: WordId| index.rarity(index.words[word].files);
        let is_code = file.kind == Kind::Code;
        let mut words = Vec::new();
        if let Some(module) = index.id(module_name(&file.path))
            && is_code
            && self.imports.contains(&module)
        {
            words.push((module, rarity(module)));
        }
        for mention in &file.mentions {
            let word = mention.word;
            if mention.is_imported && Some(word) == self.module {
                words.push((word, rarity(word)));
            } else if (1..=DEFINERS_MAX).contains(&definers[word])
                && let Some(&target_defines) = self.is_defined.get(&word)
                && target_defines != (mention.is_defined && is_code)
            {
                let is_imported = mention.is_imported || self.imports.contains(&word);
                let certainty = certainty(&index.words[word].text, is_imported);
                words.push((word, rarity(word) * certainty / definers[word] as f32));
            }
        }
        words
    }
}

/// How sure it is that a mention is a reference and not a word in a comment.
fn certainty(identifier: &str, is_imported: bool) -> f32 {
    if is_imported || is_compound(identifier) {
        1.0
    } else if identifier.starts_with(char::is_uppercase) {
        0.5
    } else {
        0.15
    }
}

/// From 1 in the same folder to a quarter in a far one, as packages reuse each other's names.
pub(crate) fn nearness(path: &str, target: &str) -> f32 {
    let depth = target.matches('/').count();
    let steps = path.split('/').zip(target.split('/'));
    let shared = steps.take_while(|(a, b)| a == b).count();
    let steps_up = depth.saturating_sub(shared).min(6);
    1.0 - steps_up as f32 / 8.0
}

/// Whether `test` is named after `target`, as `test_cart.py` and `CartTest.java` are.
pub(crate) fn is_named_after(test: &str, target: &str) -> bool {
    let name = module_name(test).to_snake_case();
    let subject: Vec<_> = name.split('_').filter(|word| !is_test_word(word)).collect();
    subject.join("_") == module_name(target).to_snake_case()
}
