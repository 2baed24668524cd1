//! Decides which files go in each share, and in what order.

use crate::index::{File, FileId, Index};
use crate::kind::{Kind, is_boilerplate, listed, stem};
use crate::links::{Link, is_named_after, links, nearness};
use crate::named::{Named, named};
use crate::relevance::{Clue, Relevance};

const TARGETS_MAX: usize = 4;
const RELATED_MAX: usize = 4;
const TESTS_MAX: usize = 2;
const DOCS_MAX: usize = 2;
const NAMED_MAX: usize = 12;

/// A file scoring under this part of its share's best would be padding.
const OF_BEST_MIN: f32 = 0.6;
const DOC_FIT_MIN: f32 = 0.25;
const LINK_STRENGTH_MIN: f32 = 0.25;
const SIDE_FOLDERS: &str = "examples example benches benchmarks samples fuzz";

pub(crate) struct Ranking {
    pub targets: Vec<Pick>,
    pub related: Vec<Pick>,
    pub tests: Vec<Pick>,
    pub docs: Vec<Pick>,
}

/// A file to show, and what to look for if it is too large.
pub(crate) struct Pick {
    pub path: String,
    pub is_named: bool,
    pub named_lines: Vec<usize>,
    pub clues: Vec<Clue>,
}

pub(crate) fn rank(index: &Index, task: &str) -> Ranking {
    let relevance = Relevance::new(index, task);
    let mut named = named(index, task, &relevance.scores);
    named.truncate(NAMED_MAX);
    let mut ranker = Ranker::new(index, relevance, named);

    let targets = ranker.targets();
    let links = links(index, &targets);
    let related = ranker.related(&links);
    let tests = ranker.tests(&targets, &links);
    let docs = ranker.docs(&targets);

    let pick = |id: &FileId| ranker.pick(*id, &Link::default());
    let linked_pick = |id: &FileId| ranker.pick(*id, &links[*id]);
    Ranking {
        targets: targets.iter().map(pick).collect(),
        related: related.iter().map(linked_pick).collect(),
        tests: tests.iter().map(linked_pick).collect(),
        docs: docs.iter().map(|id| ranker.doc_pick(*id)).collect(),
    }
}

struct Ranker<'a> {
    index: &'a Index,
    relevance: Relevance<'a>,
    named: Vec<Named>,
    /// Each file's relevance, where the best has 1.
    fit: Vec<f32>,
    taken: Vec<FileId>,
}

impl<'a> Ranker<'a> {
    fn new(index: &'a Index, relevance: Relevance<'a>, named: Vec<Named>) -> Self {
        let scores = index.files.iter().zip(&relevance.scores);
        let scores: Vec<_> = scores.map(|(file, score)| score * prior(file)).collect();
        let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let fit = scores.iter().map(|score| score / best).collect();
        Self {
            index,
            relevance,
            named,
            fit,
            taken: Vec::new(),
        }
    }

    fn targets(&mut self) -> Vec<FileId> {
        let mut targets = self.named_of(&[Kind::Code, Kind::Other]);
        // Beside files that the task names, a guess must be a strong one. A failing test is
        // named, and is not where the change belongs.
        let mut kinds = self.named.iter().map(|it| self.index.files[it.file].kind);
        let names_only_tests = kinds.all(|kind| kind == Kind::Test);
        let fit_min = if names_only_tests { 0.2 } else { 0.8 };
        let guesses = self.best(TARGETS_MAX.saturating_sub(targets.len()), |id, file| {
            let is_source = matches!(file.kind, Kind::Code | Kind::Other);
            (is_source && self.fit[id] >= fit_min).then_some(self.fit[id])
        });
        targets.extend(guesses);
        if targets.is_empty() {
            targets = self.named_of(&[Kind::Doc, Kind::Test]);
        }
        self.taken.clone_from(&targets);
        targets
    }

    fn related(&self, links: &[Link]) -> Vec<FileId> {
        self.best(RELATED_MAX, |id, file| {
            let strength = links[id].strength;
            let is_related = file.kind == Kind::Code && strength >= LINK_STRENGTH_MIN;
            is_related.then(|| strength.sqrt() * (0.75 + self.fit[id]) * prior(file))
        })
    }

    fn tests(&self, targets: &[FileId], links: &[Link]) -> Vec<FileId> {
        let mut tests = self.named_of(&[Kind::Test]);
        tests.extend(self.best(TESTS_MAX, |id, file| {
            if file.kind != Kind::Test {
                return None;
            }
            let by_name = self.namesake_credit(file, targets);
            let (strength, fit) = (links[id].strength, self.fit[id]);
            let is_relevant = by_name > 0.0 || strength >= LINK_STRENGTH_MIN || fit >= OF_BEST_MIN;
            is_relevant.then_some(by_name + strength.min(1.0) / 2.0 + fit)
        }));
        tests
    }

    fn namesake_credit(&self, test: &File, targets: &[FileId]) -> f32 {
        let mut credit: f32 = 0.0;
        for (place, target) in targets.iter().enumerate() {
            let target = &self.index.files[*target].path;
            if is_named_after(&test.path, target) {
                credit = credit.max(nearness(&test.path, target) / (1.0 + place as f32));
            }
        }
        credit
    }

    fn docs(&self, targets: &[FileId]) -> Vec<FileId> {
        let mut docs = self.named_of(&[Kind::Doc]);
        docs.extend(self.best(DOCS_MAX, |id, file| {
            (file.kind == Kind::Doc && self.fit[id] >= DOC_FIT_MIN).then_some(self.fit[id])
        }));
        // With nothing better to go on, the README is where to start.
        if (docs.is_empty() || targets.is_empty())
            && let Some(readme) = self.readme()
            && !self.taken.contains(&readme)
        {
            docs.retain(|doc| *doc != readme);
            docs.insert(0, readme);
        }
        docs
    }

    fn readme(&self) -> Option<FileId> {
        let files = self.index.files.iter().enumerate();
        let readmes = files.filter(|(_, file)| {
            !file.path.contains('/') && stem(&file.path).eq_ignore_ascii_case("readme")
        });
        // Translations have longer names.
        Some(readmes.min_by_key(|(_, file)| file.path.len())?.0)
    }

    fn named_of(&self, kinds: &[Kind]) -> Vec<FileId> {
        let named = self.named.iter().map(|named| named.file);
        named
            .filter(|id| kinds.contains(&self.index.files[*id].kind) && !self.taken.contains(id))
            .collect()
    }

    fn named(&self, id: FileId) -> Option<&Named> {
        self.named.iter().find(|named| named.file == id)
    }

    /// The top files not yet named or taken. Ties keep the index's order.
    fn best(&self, count: usize, score: impl Fn(FileId, &File) -> Option<f32>) -> Vec<FileId> {
        let mut scored = Vec::new();
        for (id, file) in self.index.files.iter().enumerate() {
            if !self.taken.contains(&id) && self.named(id).is_none() {
                scored.extend(score(id, file).map(|score| (id, score)));
            }
        }
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = scored.first().map_or(0.0, |(_, best)| best * OF_BEST_MIN);
        scored.retain(|(_, score)| *score >= least);
        scored.into_iter().take(count).map(|(id, _)| id).collect()
    }

    /// A README shown only for orientation starts at its top, not at some chance word.
    fn doc_pick(&self, id: FileId) -> Pick {
        let mut pick = self.pick(id, &Link::default());
        if !pick.is_named && self.fit[id] < DOC_FIT_MIN {
            pick.clues.clear();
        }
        pick
    }

    fn pick(&self, id: FileId, link: &Link) -> Pick {
        let mut clues = self.relevance.clues(id);
        for (word, weight) in &link.words {
            let identifiers = vec![self.index.words[*word].text.to_string()];
            clues.push(Clue {
                weight: *weight,
                identifiers,
            });
        }
        let named = self.named(id);
        Pick {
            path: self.index.files[id].path.clone(),
            is_named: named.is_some(),
            named_lines: named.map(|named| named.lines.clone()).unwrap_or_default(),
            clues,
        }
    }
}

/// How likely a file of its sort is to be what a task is about.
fn prior(file: &File) -> f32 {
    let is_aside = file.path.split('/').any(|it| listed(SIDE_FOLDERS, it));
    match file.kind {
        Kind::Doc | Kind::Other if is_boilerplate(&file.path) => 0.0,
        Kind::Other => 0.6,
        _ if is_aside => 0.6,
        _ => 1.0,
    }
}
