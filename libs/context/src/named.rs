//! The files that a task names.

use foldhash::HashMap;

use crate::index::{FileId, Index};
use crate::kind::file_name;

pub(crate) struct Named {
    pub file: FileId,
    /// From forms such as `src/cart.rs:42`.
    pub lines: Vec<usize>,
}

/// In order of first mention. Of several files with a name, the best in `scores` is meant.
pub(crate) fn named(index: &Index, task: &str, scores: &[f32]) -> Vec<Named> {
    let mut by_name: HashMap<&str, Vec<FileId>> = HashMap::default();
    for (id, file) in index.files.iter().enumerate() {
        by_name.entry(file_name(&file.path)).or_default().push(id);
    }
    let mut named = Vec::new();
    for token in task.split(|c| !is_path_char(c) && c != ':') {
        if token.contains("://") {
            continue;
        }
        let parts = token.split(':').map(|part| part.trim_end_matches('.'));
        let mut parts = parts.peekable();
        while let Some(part) = parts.next() {
            let written = part.trim_start_matches("./");
            // "build" is a word even where a script has that name; "Makefile" is not.
            if !written.contains(['.', '/']) && !written.ends_with("file") {
                continue;
            }
            if let Some(candidates) = by_name.get(file_name(written))
                && let Some(file) = meant(index, written, candidates, scores)
            {
                let line = parts.peek().and_then(|line| line.parse().ok());
                note(&mut named, file, line);
            }
        }
    }
    // Paths with spaces, brackets or other scripts do not come out as one token.
    for (id, file) in index.files.iter().enumerate() {
        if !file.path.chars().all(is_path_char) && task.contains(&file.path) {
            note(&mut named, id, None);
        }
    }
    named
}

fn is_path_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '/' | '.' | '_' | '-')
}

fn meant(index: &Index, written: &str, candidates: &[FileId], scores: &[f32]) -> Option<FileId> {
    let path = |id: &FileId| index.files[*id].path.as_str();
    let candidates = || candidates.iter().copied();
    if let Some(exact) = candidates().find(|id| path(id) == written) {
        return Some(exact);
    }
    if written.starts_with('/') {
        // A stack trace starts from some other checkout.
        let inside = candidates().filter(|id| ends_with_path(written, path(id)));
        return inside.max_by_key(|id| path(id).len());
    }
    let longer = || candidates().filter(|id| ends_with_path(path(id), written));
    let by_score = |a: &FileId, b: &FileId| scores[*a].total_cmp(&scores[*b]);
    let best = longer().rev().max_by(by_score)?;
    (longer().count() == 1 || scores[best] > 0.0).then_some(best)
}

fn ends_with_path(long: &str, short: &str) -> bool {
    long.strip_suffix(short)
        .is_some_and(|lead| lead.ends_with('/'))
}

fn note(named: &mut Vec<Named>, file: FileId, line: Option<usize>) {
    match named.iter_mut().find(|known| known.file == file) {
        Some(known) => known.lines.extend(line),
        None => named.push(Named {
            file,
            lines: line.into_iter().collect(),
        }),
    }
}
