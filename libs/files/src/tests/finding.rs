use super::{Fixture, numbered_lines};
use crate::outline;

#[test]
fn honours_only_the_worktrees_own_ignore_files() {
    let fixture = Fixture::new(&[
        ("../.gitignore", "*.rs"),
        (".gitignore", "\u{feff}/target/\r\n[z-a]\n*.log\n"),
        ("target/out.rs", "hit"),
        ("src/.gitignore", "!keep.log\n/local"),
        ("src/a.log", "hit"),
        ("src/keep.log", "hit"),
        ("src/local", "hit"),
        ("src/target/local", ""),
        ("src/z.rs", ""),
    ]);
    let tree = &fixture.tree;
    let list = |folder| tree.list(folder, 999);
    let in_src = "src/.gitignore\nsrc/keep.log\nsrc/target/local\nsrc/z.rs\n";
    assert_eq!(list(None).unwrap(), format!(".gitignore\n{in_src}"));
    assert_eq!(list(Some("src/")).unwrap(), in_src);
    let found = tree.search("hit", None, 999).unwrap();
    assert_eq!(found, "src/keep.log:1: hit\n");
    assert_eq!(list(Some("target")).unwrap(), "target/out.rs\n");
    let refusal = list(Some("SRC2/src")).unwrap_err().to_string();
    assert!(refusal.contains("mean src?"));
}

#[test]
fn an_outline_of_ten_thousand_paths_fits_and_counts_them_all() {
    let path = |n| format!("apps/app{}/part{}/file{n}.rs", n % 10, n % 70);
    let mut paths: Vec<_> = (0..10_000).map(path).collect();
    paths.sort();
    for max_bytes in [150, 400, 2000, 20_000] {
        let listing = outline(&paths, max_bytes);
        assert!(listing.len() <= max_bytes);
        let files_in = |line: &str| match line.split_once(" files") {
            Some((lead, _)) => lead.rsplit(['(', '[']).next().unwrap().parse().unwrap(),
            None => usize::from(!line.starts_with('[')),
        };
        let files = listing.lines().map(files_in).sum::<usize>();
        assert_eq!(files, 10_000, "{listing}");
    }
    assert!(outline(&paths, 400).contains("apps/app3/ (1000 files)\n"));
}

#[test]
fn a_search_says_what_it_could_not_read() {
    let fixture = Fixture::new(&[]);
    nix::unistd::mkfifo(&fixture.root.join("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let found = fixture.tree.search("a", Some("pipe"), 999).unwrap();
    assert!(found.ends_with("[1 file could not be read.]\n"), "{found}");
}

#[test]
fn searches_by_regex_then_literally() {
    let fixture = Fixture::new(&[("a", "x\r\n  total(items)\r\n"), ("binary", "total(\0")]);
    for pattern in [r"tot\w+\(.*\)$", "total(", "total(items)"] {
        let found = fixture.tree.search(pattern, None, 999).unwrap();
        assert_eq!(found, "a:2:   total(items)\n", "{pattern}");
    }
    let found = fixture.tree.search("absent", Some("a"), 999).unwrap();
    assert!(found.starts_with("No matches."));
    assert!(fixture.tree.search("", None, 999).is_err());
}

#[test]
fn a_noisy_file_does_not_hide_the_others() {
    let long = format!("{0} line {0}", "語".repeat(500));
    let fixture = Fixture::new(&[("a", &numbered_lines(900)), ("b", &long), ("c", "line")]);
    let found = fixture.tree.search("line", None, 700).unwrap();
    assert!(found.len() <= 700, "{found}");
    for part in [
        "a:1: line 1\n",
        "語 line 語",
        "c:1: line\n",
        "of 902 matching lines",
        "3 files",
    ] {
        assert!(found.contains(part), "{found}");
    }
}
