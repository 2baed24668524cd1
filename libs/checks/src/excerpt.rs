//! The part of a command's output that explains its failure.

use crate::text::{pattern, without_colours};

const BYTES_MAX: usize = 2400;
const LINE_BYTES_MAX: usize = 300;

/// Runners explain at the first failure and sum up at the end, so both are kept.
pub(crate) fn excerpt(output: &str) -> String {
    let output = without_colours(output);
    let noise = pattern!(
        r"^\s*(Compiling |Download|at .*\(?node:|at /rustc/|\d+: +<?(core|std|__rustc)::|$)"
    );
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !noise.is_match(line))
        .map(|line| &line[..line.floor_char_boundary(LINE_BYTES_MAX)])
        .collect();
    if fitting(lines.iter(), BYTES_MAX) == lines.len() {
        return lines.join("\n");
    }
    let end = lines.len() - fitting(lines.iter().rev(), BYTES_MAX / 3);
    let failure = pattern!(
        r"^\s*(error(\[\w+\])?:|failures:|not ok|=+ (FAILURES|ERRORS)|(--- )?FAIL\b|ERROR:|Traceback|panic:|[✖●] |\d+ failing)"
    );
    let start = lines[..end].iter().position(|line| failure.is_match(line));
    let Some(start) = start else {
        let end = lines.len() - fitting(lines.iter().rev(), BYTES_MAX);
        return format!("[…]\n{}", lines[end..].join("\n"));
    };
    let explained = start + fitting(lines[start..end].iter(), BYTES_MAX * 2 / 3);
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
        let shown = excerpt(&format!(
            "{noise}not ok 2 - adds\n{long}\n{noise}# fail 1\n"
        ));
        assert!(shown.starts_with("not ok 2 - adds"), "{shown}");
        assert!(shown.ends_with("# fail 1"), "{shown}");
        assert!(shown.len() <= BYTES_MAX + 10);
    }
}
