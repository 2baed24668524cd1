//! Picks the files that a model sees first.
//!
//! [`select`] indexes the worktree's identifiers, ranks its files against a task, and shows the
//! best of them, whole or as line ranges. Only `select` reads files; the rest is pure.

mod excerpt;
mod index;
mod kind;
mod links;
mod named;
mod rank;
mod relevance;
mod render;
mod syntax;
mod terms;
#[cfg(test)]
mod tests;

use files::Tree;

use index::Index;
use kind::Kind;
use render::Section;

/// Anything larger is data rather than source.
const FILE_BYTES_MAX: usize = 2 << 20;

/// Markdown for the first prompt, never over `max_bytes`, and the same for the same inputs.
///
/// Target files, related code, tests, docs and history (with a map of the repository) get at most
/// 30, 25, 20, 15 and 10 per cent. A share with nothing relevant stays unspent. The first line of
/// `task` counts most; `history` is commit subjects, newest first, one a line.
pub fn select(tree: &Tree, task: &str, history: &str, max_bytes: usize) -> String {
    let read = |path: &str| {
        let bytes = tree.read_bytes(path, FILE_BYTES_MAX).ok()?;
        String::from_utf8(bytes).ok()
    };
    let mut paths = tree.paths();
    paths.retain(|path| Kind::of(path).is_some());

    let mut index = Index::default();
    for path in &paths {
        if let Some(text) = read(path) {
            index.add(path, &text, task);
        }
    }
    let ranking = rank::rank(&index, task);

    let share = |per_cent: usize| max_bytes.saturating_mul(per_cent) / 100;
    let mut markdown = String::new();
    for (section, picks, per_cent) in [
        (Section::Targets, &ranking.targets, 30),
        (Section::Related, &ranking.related, 25),
        (Section::Tests, &ranking.tests, 20),
        (Section::Docs, &ranking.docs, 15),
    ] {
        let files: Vec<_> = picks
            .iter()
            .filter_map(|pick| Some((pick, read(&pick.path)?)))
            .collect();
        markdown.push_str(&render::files(section, &files, share(per_cent)));
    }
    markdown + &render::overview(&paths, history, share(10))
}
