//! Edits that are copied loosely, and that a person would still understand.

const BLANKS: [char; 2] = [' ', '\t'];

/// `old` and `new` as the file would have them.
pub(crate) type Edit = (String, String);

/// How far a single numbered line may have moved since it was listed.
const DRIFT_LINES: usize = 20;

/// For text pasted from a numbered listing, such as `12: x`, `12 | x`, `12→x` or `cat -n`'s.
pub(crate) fn without_line_numbers(text: &str, old: &str, new: &str) -> Option<Edit> {
    let numbered: Vec<_> = old.lines().map(split_number).collect::<Option<_>>()?;
    let (first, line) = *numbered.first()?;
    // Alone, `200: "ok"` could be code. It is a listing only if it stands about there.
    let early = first.saturating_sub(DRIFT_LINES);
    let mut near = text.lines().take(first + DRIFT_LINES).skip(early);
    let is_listing = match numbered.len() {
        1 => near.any(|it| it.trim() == line.trim()),
        _ => numbered.is_sorted_by(|above, below| above.0 + 1 == below.0),
    };
    // In `new` a line that was added may have no number, or be code that starts with one.
    let strip = |text: &str| {
        let listed = first..=first + numbered.len() + text.lines().count();
        let strip_line = |line| match split_number(line) {
            Some((number, rest)) if listed.contains(&number) => rest,
            _ => line,
        };
        Vec::from_iter(text.split('\n').map(strip_line)).join("\n")
    };
    Some((strip(old), strip(new))).filter(|(old, _)| is_listing && !old.trim().is_empty())
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let number = line[..line.len() - rest.len()].parse::<u32>().ok()? as usize;
    let marks = [": ", ":", " | ", " |", "| ", "|", "\t", "→", " "];
    let text = marks.iter().find_map(|mark| rest.strip_prefix(mark));
    Some((number, text.or(rest.is_empty().then_some(""))?))
}

/// Each place at which all of `old`'s lines stand under one other indentation, with its line.
/// `new` is moved by as much, and there is no edit where it cannot be.
pub(crate) fn shifted(text: &str, old: &str, new: &str) -> Vec<(usize, Option<Edit>)> {
    let (old, new) = (old.trim_matches('\n'), new.trim_matches('\n'));
    let (lines, wanted) = (Vec::from_iter(text.lines()), Vec::from_iter(old.lines()));
    if old.trim().is_empty() {
        return Vec::new();
    }
    let from = margin(&wanted);
    let places = (1..).zip(lines.windows(wanted.len()));
    let places = places.filter_map(|(line, found)| {
        let mut pairs = found.iter().zip(&wanted);
        if !pairs.all(|(found, wanted)| found.trim_matches(BLANKS) == wanted.trim_matches(BLANKS)) {
            return None;
        }
        let (to, found) = (margin(found), found.join("\n"));
        let moved = shift(old, from, to)?;
        let is_uniform = (moved.lines().map(str::trim_end)).eq(found.lines().map(str::trim_end));
        is_uniform.then(|| (line, shift(new, from, to).map(|new| (moved, new))))
    });
    places.collect()
}

/// The least indentation of these lines.
fn margin<'a>(lines: &[&'a str]) -> &'a str {
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let indents = filled.map(|line| &line[..line.len() - line.trim_start().len()]);
    indents.min_by_key(|it| it.len()).unwrap_or_default()
}

fn shift(text: &str, from: &str, to: &str) -> Option<String> {
    let shift_line = |line: &str| match (to.strip_suffix(from), from.strip_suffix(to)) {
        _ if line.trim().is_empty() => Some(String::new()),
        (Some(added), _) => Some(format!("{added}{line}")),
        (_, Some(removed)) => line.strip_prefix(removed).map(str::to_owned),
        (None, None) => line.strip_prefix(from).map(|rest| format!("{to}{rest}")),
    };
    let lines: Option<Vec<String>> = text.lines().map(shift_line).collect();
    Some(lines?.join("\n"))
}
