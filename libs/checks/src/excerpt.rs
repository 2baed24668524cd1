//! The part of a command's output that explains its failure.

use regex::regex;

use crate::text::without_colours;

/// What a finding has room for.
pub(crate) const FINDING_BYTES: usize = 2400;
const LINE_BYTES_MAX: usize = 300;

/// Runners explain at the first failure and sum up at the end, so both are kept.
pub fn excerpt(output: &str, bytes_max: usize) -> String {
    let output = without_colours(output);
    let noise = regex!(
        r"(?x) ^\s*(Compiling\ |Download|at\ /rustc/|\d+:\ +<?(core|std|__rustc)::|$)
        | \bnode:(internal|async_hooks) | ^\s*at\ .*\(?node: | ^(-{20,}|={20,})$
        | ^\s*(\#\ )?(duration_ms\b|failureType:|note:\ run\ with)
        | \ \.\.\.\ ok$ | ^\s*(===\ (RUN|PAUSE|CONT)|---\ PASS:)\ | generated\ xml\ file:"
    );
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !noise.is_match(line))
        .map(|line| &line[..line.floor_char_boundary(LINE_BYTES_MAX)])
        .collect();
    if fitting(lines.iter(), bytes_max) == lines.len() {
        return lines.join("\n");
    }
    let end = lines.len() - fitting(lines.iter().rev(), bytes_max / 3);
    let failure = regex!(
        r"^\s*(error(\[\w+\])?:|failures:|not ok|=+ (FAILURES|ERRORS)|(--- )?FAIL\b|ERROR:|Traceback|panic:|[✖●] |\d+ failing)"
    );
    let start = lines[..end].iter().position(|line| failure.is_match(line));
    let Some(start) = start else {
        let end = lines.len() - fitting(lines.iter().rev(), bytes_max);
        return format!("[…]\n{}", lines[end..].join("\n"));
    };
    let explained = start + fitting(lines[start..end].iter(), bytes_max * 2 / 3);
    let gap: &[&str] = if explained < end { &["[…]"] } else { &[] };
    let shown = [&lines[start..explained], gap, &lines[end..]];
    shown.concat().join("\n")
}

fn fitting<'a>(lines: impl Iterator<Item = &'a &'a str>, bytes_max: usize) -> usize {
    let mut bytes = 0;
    let fits = |line: &&&str| {
        bytes += line.len() + 1;
        bytes <= bytes_max
    };
    lines.take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_failure_and_the_summary_outlast_the_noise() {
        let noise = "ok 1 - é passes\n".repeat(900);
        let long = "é".repeat(5000);
        let output = format!("{noise}not ok 2 - adds\n{long}\n{noise}# fail 1\n");
        let shown = excerpt(&output, FINDING_BYTES);
        assert!(shown.starts_with("not ok 2 - adds"), "{shown}");
        assert!(shown.ends_with("# fail 1"), "{shown}");
        assert!(shown.len() <= FINDING_BYTES + 10);
    }
}
