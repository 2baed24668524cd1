use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use assert_matches::assert_matches;
use nix::sys::stat::Mode;

use super::Fixture;
use crate::Error;

#[test]
fn resolves_paths_that_stay_inside() {
    let fixture = Fixture::new(&[("src/deep/a.rs", "a")]);
    fixture.link("short", "src/deep");
    fixture.link("src/absolute", fixture.root.join("src/deep"));
    fixture.link("dangling", ".env");
    let absolute = format!("{}/src/new.rs", fixture.root.display());
    for (path, want) in [
        ("", "."),
        ("./src//deep/../new.rs", "src/new.rs"),
        (&absolute, "src/new.rs"),
        ("short/../new.rs", "src/new.rs"),
        ("src/absolute/a.rs", "src/deep/a.rs"),
        ("missing/../dangling", ".env"),
    ] {
        assert_eq!(fixture.tree.resolve(path).unwrap(), want, "{path}");
    }
}

#[test]
fn every_way_out_is_refused_naming_the_worktree() {
    let fixture = Fixture::new(&[]);
    let tree = &fixture.tree;
    fixture.link("folder", &fixture.owner);
    fixture.link("file", "../owner/private.txt");
    let absolute = format!("{}/private.txt", fixture.owner.display());
    for path in [
        &absolute,
        "../owner/private.txt",
        "folder/new/a.txt",
        "file",
        "~/a.txt",
    ] {
        for error in [
            fixture.read(path).unwrap_err(),
            tree.read_bytes(path, 99).unwrap_err(),
            tree.write(path, "x").unwrap_err(),
            tree.edit(path, "private", "x").unwrap_err(),
            tree.list(Some(path), 999).unwrap_err(),
            tree.search("private", Some(path), 999).unwrap_err(),
        ] {
            let worktree = format!("outside the worktree {}", fixture.root.display());
            assert!(error.to_string().contains(&worktree), "{path}: {error}");
        }
    }
    assert_eq!(fs::read_dir(&fixture.owner).unwrap().count(), 1);
    assert_eq!(fixture.content("file"), "private");
    assert!(tree.paths().is_empty());
}

#[test]
fn a_symlink_that_appears_after_resolving_is_not_followed() {
    let fixture = Fixture::new(&[(".git", "gitdir: elsewhere"), ("real/a", "a")]);
    fixture.link("out", &fixture.owner);
    fixture.link("pointer", ".git");
    fixture.link("alias", "real");
    for resolved in ["out/private.txt", "pointer", "alias/a"] {
        assert!(fixture.tree.head(resolved, 99).is_err(), "{resolved}");
    }
    assert!(fixture.tree.create_parent("alias/new/a").is_err());
}

#[test]
fn a_hard_link_is_not_written_through() {
    let fixture = Fixture::new(&[]);
    fs::hard_link(fixture.owner.join("private.txt"), fixture.root.join("twin")).unwrap();
    fixture.tree.write("twin", "changed").unwrap();
    assert_eq!(fixture.content("../owner/private.txt"), "private");
}

#[test]
fn git_data_is_off_limits() {
    let fixture = Fixture::new(&[(".git", "gitdir: elsewhere"), ("nested/.git/config", "")]);
    fixture.link("pointer", ".git");
    for path in [".git", ".GIT", "pointer", "nested/.git/config"] {
        assert_matches!(fixture.read(path), Err(Error::GitData { .. }), "{path}");
        let written = fixture.tree.write(path, "");
        assert_matches!(written, Err(Error::GitData { .. }), "{path}");
    }
    assert!(fixture.tree.paths().is_empty());
}

#[test]
fn loops_and_malformed_paths_are_refused() {
    let fixture = Fixture::new(&[]);
    fixture.link("loop", "loop");
    assert_matches!(fixture.read("loop"), Err(Error::LinkLoop { .. }));
    assert_matches!(fixture.tree.write("a\nb", ""), Err(Error::MalformedPath));
    let too_long = "a/".repeat(999);
    assert_matches!(fixture.read(&too_long), Err(Error::MalformedPath));
}

#[test]
fn a_fifo_blocks_nothing() {
    let fixture = Fixture::new(&[("a.txt", "a")]);
    nix::unistd::mkfifo(&fixture.root.join(".gitignore"), Mode::S_IRWXU).unwrap();
    let (sender, receiver) = mpsc::channel();
    let tree = fixture.tree.clone();
    std::thread::spawn(move || {
        let read = tree.read_bytes(".gitignore", 9);
        let written = tree.write(".gitignore", "");
        sender.send((read, written, tree.paths())).ok();
    });
    let (read, written, paths) = receiver.recv_timeout(Duration::from_secs(20)).unwrap();
    assert_matches!(read, Err(Error::Special { .. }));
    assert_matches!(written, Err(Error::Special { .. }));
    assert_eq!(paths, ["a.txt"]);
}
