use super::*;
use crate::calc;

#[test]
fn exports_come_back_after_git_clean_and_never_replace_the_owners_files() {
    let world = calc::notes();
    world.configure("digest.at = '00:00'");
    world.write("status/reviews.jsonl", "mine");
    world.git(&["add", "status"]);
    world.commit(&[("DECISIONS.md", "Also mine")]);
    let _services = world.up(&["--only", "board"]);
    let (name, detail) = ("The shop is up", "it answered 200");
    let gate = standing(Group::Gate, name, Outcome::Passed, detail);
    let (note, decisions) = ("Try <script>this</script>", ["Use SQLite".into()]);
    tick(&world, Terms::default(), note, &decisions, vec![gate]);
    set_schedule(&world, "2000-01-01");
    let all_are_there = || {
        world.exported("LEDGER.md", "Try &lt;script>this");
        world.exported("research/product-source.md", "The product page");
        world.exported("status/launch-brief.md", "The shop is up: it answered 200");
        let page = world.exported("status/index.html", "Try &lt;script&gt;this");
        assert_has!(page, r#"http-equiv="refresh" content="60""#);
        assert!(!page.contains("<script") && !page.contains("<button"));
        let is_digest = |path: &std::path::PathBuf| path.to_string_lossy().starts_with("digest-");
        let name = until("a digest", || {
            let files = files_in(&world.root.join("status"));
            files.into_keys().find(is_digest)
        });
        let digest = world.exported(&format!("status/{}", name.display()), "Launch brief");
        assert_has!(digest, "Use SQLite");
    };

    let _up = world.up(REPORTER_ONLY);

    all_are_there();
    world.git(&["clean", "-fdxq", "-e", "pushloop.toml"]);
    all_are_there();
    assert_eq!(world.git(&["status", "--porcelain"]), "?? pushloop.toml");
}

#[test]
fn a_file_that_cannot_be_read_is_taken_for_the_owners() {
    let world = calc::notes();
    let unreadable = world.root.join("DECISIONS.md");
    std::os::unix::fs::symlink(&unreadable, &unreadable).unwrap();
    let _up = world.up(REPORTER_ONLY);

    let decisions = ["Use SQLite".to_owned()];
    tick(&world, Terms::default(), "Planned", &decisions, Vec::new());

    world.exported("LEDGER.md", "Planned");
    assert!(unreadable.is_symlink(), "it was replaced");
}
