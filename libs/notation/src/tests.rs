use proto::check::Kind;

use super::*;

#[test]
fn anything_but_a_table_is_a_command() {
    for command in [
        "cargo test",
        "{ a; b; }",
        "{ CI=1 npm test; }",
        "{ file=a; cat $file; } | wc -l",
        "[ -f x ]",
    ] {
        let kind = parse(command).unwrap().kind;
        assert_eq!(kind, Some(Kind::Command(command.to_owned())));
    }
}

#[test]
fn each_kind_reads_back_as_a_plain_line() {
    for (text, line) in [
        (r#"{ command = "make" }"#, "make"),
        (r#"{file="./a.md"}"#, "a.md exists"),
        (
            r#"{ file = "a.md", headings = ["Scope", "Metrics"] }"#,
            "a.md has the headings Scope, Metrics",
        ),
        (
            r#"{ number = "a; b", min = 1, max = 9.5 }"#,
            "`a; b` prints a number from 1 to 9.5",
        ),
        (
            r#"{ citations = "a.md" }"#,
            "a.md cites at least 1 fetched URL",
        ),
        (
            r#"{ table = "a.md", columns = ["Name"], min = 4 }"#,
            "a.md has a table of at least 4 rows with Name filled",
        ),
        ("{ changed = 2 }", "at least 2 source files changed"),
        (
            r#"{ url = "https://a.test", contains = "Hi" }"#,
            "https://a.test answers with \"Hi\"",
        ),
        (
            r#"{ cards = "demo", min = 3 }"#,
            "at least 3 proved demo cards done",
        ),
    ] {
        assert_eq!(describe(&parse(text).unwrap()), line);
    }
}

#[test]
fn a_mistake_is_one_line_with_the_remedy() {
    for (text, remedy) in [
        (" ", "give a shell command"),
        ("{}", "exactly one of"),
        ("{ file = docs/PRD.md }", "write it like"),
        (r#"{"file": "a.md"}"#, "write it like"),
        (r#"{ fiel = "a.md" }"#, "exactly one of"),
        (r#"{ file = "a.md", url = "b" }"#, "exactly one of"),
        (r#"{ file = "a.md", heading = ["A"] }"#, "no key `heading`"),
        (r#"{ file = "a.md", headings = "A" }"#, "a list"),
        (r#"{ file = "../a.md" }"#, "repository's root"),
        (r#"{ number = "n", min = 2, max = 1 }"#, "no more than"),
        ("{ changed = 0 }", "1 or more"),
        (r#"{ url = "example.com" }"#, "http or https"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(remedy), "{text}: {message}");
        assert_eq!(message.lines().count(), 1, "{message}");
    }
}
