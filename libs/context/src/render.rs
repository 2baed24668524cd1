//! Writes each share as Markdown, within its bytes.

use std::ops::Range;

use crate::excerpt::ranges;
use crate::rank::Pick;

/// With less than this each, fewer files shown properly are of more use.
const FILE_BYTES_MIN: usize = 700;
/// Outside the targets, no file is worth more than this.
const SUPPORTING_BYTES_MAX: usize = 4000;
/// The same, for one that nothing in the task points into.
const UNFOCUSED_BYTES_MAX: usize = 1500;
const MAP_BYTES_MAX: usize = 2000;
const COMMITS_MAX: usize = 10;
const SUBJECT_BYTES_MAX: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    Targets,
    Related,
    Tests,
    Docs,
}

impl Section {
    fn heading(self) -> &'static str {
        match self {
            Self::Targets => "## Likely target files\n",
            Self::Related => "## Related code\n",
            Self::Tests => "## Tests\n",
            Self::Docs => "## Docs\n",
        }
    }

    fn file_bytes_max(self, pick: &Pick) -> usize {
        if self == Self::Targets || pick.is_named {
            usize::MAX
        } else if pick.clues.is_empty() {
            UNFOCUSED_BYTES_MAX
        } else {
            SUPPORTING_BYTES_MAX
        }
    }
}

/// The files, best first, each with its text. Those with no room are only named.
pub(crate) fn files(section: Section, files: &[(&Pick, String)], max_bytes: usize) -> String {
    let mut room = max_bytes.saturating_sub(section.heading().len());
    let named = files.iter().filter(|(pick, _)| pick.is_named).count();
    let count = (room / FILE_BYTES_MIN).max(named.min(room / 250)).max(1);
    let (shown, rest) = files.split_at(count.min(files.len()));
    let mut footer = also_see(rest);
    if footer.len() > room / 4 {
        footer.clear();
    }
    room -= footer.len();

    let mut body = String::new();
    for (place, (pick, text)) in shown.iter().enumerate() {
        let allowance = allowance(pick, text, &shown[place + 1..], room);
        let file = file(pick, text, allowance.min(section.file_bytes_max(pick)));
        room -= file.len();
        body.push_str(&file);
    }
    if body.is_empty() {
        return body;
    }
    format!("{}{body}{footer}", section.heading())
}

/// What a file may take of `room`: twice as much as each later one, and whatever they don't need.
fn allowance(pick: &Pick, text: &str, later: &[(&Pick, String)], room: usize) -> usize {
    // A whole file saves a read, which is worth more than scraps of weaker guesses.
    let fits_whole = whole(&pick.path, text).len() <= room;
    if fits_whole && !later.iter().any(|(pick, _)| pick.is_named) {
        return room;
    }
    let part = room / (later.len() + 2);
    let need = |(pick, text): &(&Pick, String)| whole(&pick.path, text).len().min(part);
    room - later.iter().map(need).sum::<usize>()
}

fn also_see(files: &[(&Pick, String)]) -> String {
    if files.is_empty() {
        return String::new();
    }
    let paths: Vec<_> = files.iter().map(|(pick, _)| pick.path.as_str()).collect();
    format!("Not shown: {}\n", paths.join(", "))
}

fn file(pick: &Pick, text: &str, max_bytes: usize) -> String {
    let whole = whole(&pick.path, text);
    if whole.len() <= max_bytes {
        return whole;
    }
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let total = lines.len();
    let label =
        |Range { start, end }| format!("### {} (lines {}-{end} of {total})", pick.path, start + 1);
    // The longest label, both fences, and up to four line ends.
    let overhead = label(total..total).len() + 2 * fence(text).len() + 4;
    let ranges = ranges(pick, &lines, max_bytes, overhead);
    if ranges.is_empty() {
        // Every line of interest is longer than the room.
        let start = &text[..text.floor_char_boundary(max_bytes.saturating_sub(overhead))];
        return match start {
            "" => String::new(),
            _ => fenced(&format!("### {} (start only)", pick.path), start),
        };
    }
    ranges
        .into_iter()
        .map(|range| fenced(&label(range.clone()), &lines[range].concat()))
        .collect()
}

fn whole(path: &str, text: &str) -> String {
    fenced(&format!("### {path} (whole file)"), text)
}

/// The map of the repository and its latest commits.
pub(crate) fn overview(paths: &[String], history: &str, max_bytes: usize) -> String {
    let mut subjects = String::new();
    let mut commits = String::new();
    let lines = history.lines().filter(|line| !line.trim().is_empty());
    for subject in lines.take(COMMITS_MAX) {
        subjects.push_str(&subject[..subject.floor_char_boundary(SUBJECT_BYTES_MAX)]);
        subjects.push('\n');
        let longer = fenced("## Recent commits", &subjects);
        if longer.len() > max_bytes / 3 {
            break;
        }
        commits = longer;
    }
    map(paths, (max_bytes - commits.len()).min(MAP_BYTES_MAX)) + &commits
}

fn map(paths: &[String], max_bytes: usize) -> String {
    let heading = "## Repository map";
    let overhead = heading.len() + 2 * fence(&paths.concat()).len() + 3;
    let room = max_bytes.saturating_sub(overhead);
    let map = match paths {
        [] => format!("{heading}\nNo source files yet.\n"),
        _ => fenced(heading, &files::outline(paths, room)),
    };
    if map.len() <= max_bytes {
        map
    } else {
        String::new()
    }
}

fn fenced(heading: &str, text: &str) -> String {
    let fence = fence(text);
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    format!("{heading}\n{fence}\n{text}{line_end}{fence}\n")
}

/// Longer than any run of backticks in `text`, so the text cannot close it.
fn fence(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(longest.max(2) + 1)
}
