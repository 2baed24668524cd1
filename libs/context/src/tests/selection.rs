use std::fs;

use files::Tree;
use tempfile::TempDir;

use super::SHOP;
use crate::select;

struct Repository(TempDir);

impl Repository {
    fn shop() -> Self {
        let repository = Self(TempDir::new().unwrap());
        for (path, text) in SHOP {
            repository.put(path, text);
        }
        repository
    }

    fn put(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn select(&self, task: &str, max_bytes: usize) -> String {
        let history = "Add regional rates\n".repeat(50);
        let tree = Tree::open(self.0.path()).unwrap();
        select(&tree, task, &history, max_bytes)
    }
}

fn filler(count: usize) -> String {
    (0..count)
        .map(|n| format!("def step{n}():\n    return '語{n}'\n\n"))
        .collect()
}

#[track_caller]
fn assert_has(markdown: &str, part: &str) {
    assert!(markdown.contains(part), "{markdown}");
}

#[test]
fn finds_the_files_among_ten_thousand() {
    let repository = Repository::shop();
    repository.put(".gitignore", "out/\n");
    for n in 0..10_000 {
        let text =
            format!("def compute_item{n}(cart):\n    result = cart.net\n    return result\n");
        let path = format!("apps/app{}/part{}/item{n}.py", n % 20, n % 200);
        repository.put(&path, &text);
    }
    for n in 0..200 {
        let path = format!("out/tax{n}/compute_tax.py");
        repository.put(&path, "def compute_tax(): pass\n");
    }
    let markdown = repository.select("Round the result of compute_tax", 8000);
    let shown = Vec::from_iter(markdown.lines().filter_map(|it| it.strip_prefix("### ")));
    let want = [
        "shop/levy.py",
        "shop/checkout.py",
        "shop/regions.py",
        "tests/test_levy.py",
        "docs/tax.md",
    ];
    assert_eq!(shown, want.map(|path| format!("{path} (whole file)")));
    assert_has(&markdown, "apps/ (10000 files)");
    assert!(!markdown.contains("out/"), "{markdown}");
}

#[test]
fn every_share_keeps_to_its_cap() {
    let repository = Repository::shop();
    for (path, text) in SHOP {
        let long = format!("{text}{}", filler(9)).repeat(90);
        repository.put(path, &long);
    }
    for max_bytes in [0, 100, 3000, 3001, 4567, 9000, 60_000] {
        let markdown = repository.select("Round compute_tax", max_bytes);
        assert_eq!(markdown, repository.select("Round compute_tax", max_bytes));
        assert!(markdown.len() <= max_bytes);
        if max_bytes < 3000 {
            continue;
        }
        let mut rest = markdown.as_str();
        for (next, per_cent) in [
            ("## Related", 30),
            ("## Tests", 25),
            ("## Docs", 20),
            ("## Repo", 15),
        ] {
            let bytes = rest.find(next).unwrap();
            let cap = max_bytes * per_cent / 100;
            assert!(bytes <= cap, "before {next} in {max_bytes}");
            rest = &rest[bytes..];
        }
        assert!(rest.len() <= max_bytes / 10 && rest.contains("Add regional rates"));
    }
}

#[test]
fn a_large_file_gives_its_relevant_lines_with_true_numbers() {
    let repository = Repository::shop();
    let wanted = "# Gives money back.\ndef refund_order():\n    pass\n\n";
    repository.put("big.py", &format!("{0}{wanted}{0}", filler(300)));
    let markdown = repository.select("Finish refund_order", 3000);
    let range = format!("### big.py (lines 901-904 of 1804)\n```\n{wanted}```\n");
    assert_has(&markdown, &range);
    let at_line = repository.select("It fails at big.py:32", 3000);
    assert_has(&at_line, "(lines 31-33 of 1804)");
}

#[test]
fn file_text_cannot_close_its_fence() {
    let repository = Repository::shop();
    repository.put("README.md", "````\n## Orders");
    let markdown = repository.select("", 3000);
    assert_has(&markdown, "\n`````\n````\n## Orders\n`````\n");
}

#[test]
fn a_japanese_task_gets_the_map_and_even_a_one_line_readme() {
    let repository = Repository::shop();
    repository.put("README.md", &"小さな店です。".repeat(200));
    let markdown = repository.select("消費税の端数を丸める", 3000);
    assert_has(&markdown, "README.md (start only)\n```\n小さな店");
    assert!(markdown.contains("## Repository map") && markdown.contains("shop/"));
}

#[test]
fn a_plural_acronym_finds_its_code_and_a_url_is_no_clue() {
    let repository = Repository::shop();
    repository.put("shop/books.py", "def check_isbn(text):\n    return True\n");
    let task = "Accept long ISBNs, see https://example.com/mail/retry_delivery";
    let opening = repository.select(task, 6_000);
    assert_has(&opening, "def check_isbn");
    assert!(!opening.contains("message.send"), "{opening}");
}

#[test]
fn a_class_in_a_large_file_comes_with_its_methods() {
    let repository = Repository::shop();
    let filler: String = (0..300)
        .map(|n| format!("def other_{n}():\n    pass\n\n"))
        .collect();
    let class =
        "class RingBuffer:\n    'Goes round.'\n\n    def push(self, item):\n        pass\n\n";
    repository.put("shop/all.py", &format!("{filler}{class}{filler}"));
    let opening = repository.select("Let RingBuffer be cleared", 6_000);
    assert_has(&opening, "def push(self");
}
