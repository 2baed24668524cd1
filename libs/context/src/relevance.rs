//! Scores each file against a task: BM25, plus credit for definitions and paths.

use std::collections::BTreeMap;

use crate::index::{File, FileId, Index, WordId};
use crate::terms::{TermId, Terms};

/// A long PRD has many incidental words; only its strongest count.
const TERMS_MAX: usize = 32;

// What a term earns beyond being mentioned, which earns up to 1.
const DEFINES_NAME: f32 = 2.5;
const DEFINES_WORD: f32 = 0.5;
const IN_FILE_NAME: f32 = 1.0;
const IN_FOLDER_NAME: f32 = 0.4;

pub(crate) struct Relevance<'a> {
    index: &'a Index,
    terms_by_word: Vec<Vec<TermId>>,
    weights: Vec<f32>,
    /// By file; 0 when the match could be chance.
    pub scores: Vec<f32>,
}

/// Identifiers that all point at the same thing in the task.
pub(crate) struct Clue {
    pub weight: f32,
    pub identifiers: Vec<String>,
}

/// How one term shows in one file.
#[derive(Default)]
struct Hit {
    count: u32,
    is_defined: bool,
    in_file_name: bool,
    in_folder_name: bool,
}

impl<'a> Relevance<'a> {
    pub(crate) fn new(index: &'a Index, task: &str) -> Self {
        let terms = Terms::of(task);
        let terms_by_word = terms.by_word(index);
        let hits = Vec::from_iter(index.files.iter().map(|file| hits(file, &terms_by_word)));
        let weights = weights(index, &terms, &hits);

        let total_length: usize = index.files.iter().map(|file| file.length).sum();
        let mean_length = (total_length as f32 / index.files.len().max(1) as f32).max(1.0);
        let scores = index.files.iter().zip(&hits);
        let scores = scores
            .map(|(file, hits)| score(hits, &terms, &weights, file.length as f32 / mean_length))
            .collect();
        Self {
            index,
            terms_by_word,
            weights,
            scores,
        }
    }

    /// The file's identifiers that match the task, grouped by term.
    pub(crate) fn clues(&self, file: FileId) -> Vec<Clue> {
        let mut by_term: BTreeMap<TermId, Vec<String>> = BTreeMap::new();
        for mention in &self.index.files[file].mentions {
            for term in &self.terms_by_word[mention.word] {
                let identifier = self.index.words[mention.word].text.to_string();
                by_term.entry(*term).or_default().push(identifier);
            }
        }
        let clue = |(term, identifiers): (TermId, _)| Clue {
            weight: self.weights[term],
            identifiers,
        };
        by_term.into_iter().map(clue).collect()
    }
}

fn hits(file: &File, terms_by_word: &[Vec<TermId>]) -> BTreeMap<TermId, Hit> {
    let mut hits: BTreeMap<TermId, Hit> = BTreeMap::new();
    for mention in &file.mentions {
        for term in &terms_by_word[mention.word] {
            let hit = hits.entry(*term).or_default();
            hit.count += mention.count;
            hit.is_defined |= mention.is_defined;
        }
    }
    let terms_in = |word: &WordId| &terms_by_word[*word];
    for term in file.name_words.iter().flat_map(terms_in) {
        hits.entry(*term).or_default().in_file_name = true;
    }
    for term in file.folder_words.iter().flat_map(terms_in) {
        hits.entry(*term).or_default().in_folder_name = true;
    }
    hits
}

fn weights(index: &Index, terms: &Terms, hits: &[BTreeMap<TermId, Hit>]) -> Vec<f32> {
    let mut files_by_term = vec![0; terms.terms.len()];
    for term in hits.iter().flat_map(BTreeMap::keys) {
        files_by_term[*term] += 1;
    }
    let mut strongest = Vec::new();
    let counts = files_by_term.into_iter().enumerate();
    for (id, files) in counts.filter(|(_, files)| *files > 0) {
        strongest.push((id, terms.terms[id].weight() * index.rarity(files)));
    }
    strongest.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut weights = vec![0.0; terms.terms.len()];
    for (id, weight) in strongest.into_iter().take(TERMS_MAX) {
        weights[id] = weight;
    }
    weights
}

fn score(
    hits: &BTreeMap<TermId, Hit>,
    terms: &Terms,
    weights: &[f32],
    relative_length: f32,
) -> f32 {
    let saturation = 1.2 * (0.25 + 0.75 * relative_length);
    let mut score = 0.0;
    let mut matched = 0;
    let mut is_anchored = false;
    for (term, hit) in hits.iter().filter(|(term, _)| weights[**term] > 0.0) {
        let is_name = terms.terms[*term].is_name;
        let mut credit = hit.count as f32 / (hit.count as f32 + saturation);
        if hit.is_defined {
            // A long file defines something with nearly any word in it.
            credit += if is_name {
                DEFINES_NAME
            } else {
                DEFINES_WORD / relative_length.max(1.0).sqrt()
            };
        }
        if hit.in_file_name {
            credit += IN_FILE_NAME;
        } else if hit.in_folder_name {
            credit += IN_FOLDER_NAME;
        }
        score += weights[*term] * credit;
        matched += 1;
        is_anchored |= is_name || hit.is_defined || hit.in_file_name;
    }
    // One passing word out of several is chance.
    if is_anchored || matched >= terms.terms.len().min(2) {
        score
    } else {
        0.0
    }
}
