//! Fits any number of paths into a few lines by collapsing folders.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use text::counted;

const COLLAPSED_NOTE: &str = "[List a folder to see inside it.]\n";
/// Room for the note about entries that were left out.
const CUT_NOTE_BYTES: usize = 80;

/// One path a line. Where those don't fit, a folder stands for its files: `src/ (12 files)`.
/// `paths` must be sorted.
pub fn outline(paths: &[String], max_bytes: usize) -> String {
    let all: String = paths.iter().map(|path| format!("{path}\n")).collect();
    if all.len() <= max_bytes {
        return all;
    }
    let top = Entry::new(paths).children();
    let Some(mut room) = max_bytes.checked_sub(COLLAPSED_NOTE.len() + bytes(&top)) else {
        return first_that_fit(top, max_bytes);
    };
    let mut queue: BinaryHeap<_> = top.into_iter().map(Entry::queued).collect();
    let mut lines = Vec::new();
    while let Some((_, entry)) = queue.pop() {
        let children = entry.children();
        let room_if_opened = (room + entry.line().len()).checked_sub(bytes(&children));
        match room_if_opened {
            Some(left) if !children.is_empty() => {
                room = left;
                queue.extend(children.into_iter().map(Entry::queued));
            }
            _ => lines.push(entry.line()),
        }
    }
    lines.sort();
    lines.concat() + COLLAPSED_NOTE
}

/// For a level too wide to show. Folders go first, as each stands for more.
fn first_that_fit(mut entries: Vec<Entry>, max_bytes: usize) -> String {
    entries.sort_by_key(|entry| (entry.is_hidden(), Reverse(entry.paths.len())));
    let mut shown = String::new();
    let mut left_out = 0;
    for entry in entries {
        let line = entry.line();
        if left_out == 0 && shown.len() + line.len() + CUT_NOTE_BYTES <= max_bytes {
            shown.push_str(&line);
        } else {
            left_out += entry.paths.len();
        }
    }
    let files = counted(left_out, "file");
    format!("{shown}[{files} not shown. List one folder, or search.]\n")
}

fn bytes(entries: &[Entry]) -> usize {
    entries.iter().map(|entry| entry.line().len()).sum()
}

/// One file, or the deepest folder that holds all of `paths`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry<'a> {
    name: &'a str,
    paths: &'a [String],
}

impl<'a> Entry<'a> {
    fn new(paths: &'a [String]) -> Self {
        let name = match paths {
            [] => "",
            [only] => only,
            [first, .., last] => {
                let mut folders = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
                folders.find(|it| last.starts_with(it)).unwrap_or_default()
            }
        };
        Self { name, paths }
    }

    fn children(&self) -> Vec<Self> {
        if self.paths.len() < 2 {
            return Vec::new();
        }
        let are_together = |a: &String, b: &String| {
            self.subfolder(a)
                .is_some_and(|it| Some(it) == self.subfolder(b))
        };
        self.paths.chunk_by(are_together).map(Self::new).collect()
    }

    fn subfolder<'p>(&self, path: &'p str) -> Option<&'p str> {
        Some(path.strip_prefix(self.name)?.split_once('/')?.0)
    }

    fn line(&self) -> String {
        match self.paths.len() {
            1 => format!("{}\n", self.name),
            count => format!("{} ({count} files)\n", self.name),
        }
    }

    fn is_hidden(&self) -> bool {
        self.name.starts_with('.')
    }

    /// Visible folders open before hidden ones, then shallow before deep, then large before small.
    fn queued(self) -> ((bool, Reverse<usize>, usize), Self) {
        let depth = self.name.matches('/').count();
        ((!self.is_hidden(), Reverse(depth), self.paths.len()), self)
    }
}
