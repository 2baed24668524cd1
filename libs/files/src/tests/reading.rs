use assert_matches::assert_matches;

use super::{Fixture, numbered_lines};
use crate::Error;

#[test]
fn a_whole_file_is_bare_and_a_part_says_where_it_is() {
    let fixture = Fixture::new(&[("a", "one\ntwo\nthree"), ("empty", "")]);
    let read = |from, to| fixture.tree.read("a", from, to, 1000);
    assert_eq!(read(Some(0), Some(99)).unwrap(), "one\ntwo\nthree");
    let middle = "two\n[Lines 2-2 of 3. Continue with start_line=3.]";
    assert_eq!(read(Some(2), Some(2)).unwrap(), middle);
    let end = "three\n[Lines 3-3 of 3. End of file.]";
    assert_eq!(read(Some(3), None).unwrap(), end);
    assert_matches!(read(Some(4), None), Err(Error::PastEnd { lines: 3, .. }));
    assert_matches!(read(Some(3), Some(2)), Err(Error::BackwardRange { .. }));
    assert_eq!(fixture.read("empty").unwrap(), "[This file is empty.]");
}

#[test]
fn following_the_footers_reads_everything_once() {
    let text = numbered_lines(500);
    let fixture = Fixture::new(&[("a", &text)]);
    let mut seen = String::new();
    let mut next = Some(1);
    while next.is_some() {
        let page = fixture.tree.read("a", next, None, 600).unwrap();
        assert!(page.len() <= 600);
        let (lines, footer) = page.split_once('[').unwrap();
        seen.push_str(lines);
        next = footer
            .split_once('=')
            .map(|(_, rest)| rest.trim_end_matches(".]").parse().unwrap());
    }
    assert_eq!(seen, text);
}

#[test]
fn a_very_long_line_is_cut_and_can_be_passed() {
    let fixture = Fixture::new(&[("a", &format!("{}\nnext\n", "語".repeat(9000)))]);
    let page = fixture.read("a").unwrap();
    assert!(page.len() <= 1000, "{page}");
    assert!(page.contains("Line 1 of 2 is cut"), "{page}");
    assert!(page.ends_with("start_line=2.]"));
}

#[test]
fn a_huge_file_is_read_only_in_part() {
    let fixture = Fixture::new(&[("log", &numbered_lines(2000))]);
    let log = fixture.root.join("log");
    let file = std::fs::File::options().write(true).open(log).unwrap();
    file.set_len(1 << 30).unwrap();
    let tree = &fixture.tree;
    assert!(fixture.read("log").unwrap().contains("of at least 2001"));
    let found = tree.search("line 77$", None, 999).unwrap();
    assert!(found.contains("1 huge file searched only in part"));
    let edited = tree.edit("log", "line 2000", "x");
    assert_matches!(edited, Err(Error::TooLarge { .. }));
}

#[test]
fn read_bytes_gives_all_or_nothing() {
    let fixture = Fixture::new(&[("a", "a\0c")]);
    assert_eq!(fixture.tree.read_bytes("a", 3).unwrap(), b"a\0c");
    assert_matches!(fixture.tree.read_bytes("a", 2), Err(Error::TooLarge { .. }));
}

#[test]
fn what_cannot_be_read_says_why() {
    let fixture = Fixture::new(&[("src/parser.rs", "a"), ("logo.png", "\0")]);
    assert_matches!(fixture.read("logo.png"), Err(Error::Binary { .. }));
    assert_matches!(fixture.read("src"), Err(Error::Folder { .. }));
    assert_matches!(fixture.read("."), Err(Error::Folder { .. }));
    assert_matches!(fixture.read("logo.png/a"), Err(Error::NotAFolder { .. }));
    for typo in ["src/parsre.rs", "lib/parser.rs", "parser"] {
        let message = fixture.read(typo).unwrap_err().to_string();
        let want = format!("{typo} does not exist. Did you mean src/parser.rs?");
        assert_eq!(message, want);
    }
}
