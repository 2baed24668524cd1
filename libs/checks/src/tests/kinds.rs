use std::io::{Read, Write as _};
use std::net::TcpListener;

use proto::Grade::Unproved;
use proto::Outcome::{CouldNotRun, Failed, Passed};

use super::Project;
use super::Step::Write;

const NOTES: &str =
    "# Scope\nhttps://read.test/page/#a and https://unread.test/\n\na|b\n-|-\n1|2\n";

#[test]
fn each_kind_passes_and_fails() {
    let project = Project::new("true", &[Write("notes.md", NOTES)]);
    let expect = |outcome, check, detail| {
        let result = project.observe(check).result;
        assert_eq!(result.outcome(), outcome, "{check}: {result:?}");
        assert!(result.detail.contains(detail), "{check}: {result:?}");
    };
    let passes = |check, detail| expect(Passed, check, detail);
    let fails = |check, detail| expect(Failed, check, detail);
    let unread = "https://unread.test/";
    passes("grep -q Scope notes.md # a comment", "exited with 0");
    fails("./missing.sh", "exited with 127");
    passes(r#"{ number = "echo 5", min = 1, max = 9 }"#, "printed 5");
    fails(r#"{ number = "echo 5", max = 4 }"#, "at most 4");
    fails(r#"{ number = "echo 5; false" }"#, "exited with 1");
    passes(r#"{ file = "notes.md", headings = ["scope"] }"#, "");
    fails(r#"{ file = "notes.md", headings = ["Flow"] }"#, "Flow");
    fails(r#"{ file = "other.md" }"#, "not a file");
    passes(r#"{ citations = "notes.md" }"#, unread);
    fails(r#"{ citations = "notes.md", min = 2 }"#, unread);
    passes(r#"{ table = "notes.md", columns = ["B"] }"#, "");
    fails(r#"{ table = "notes.md", min = 2 }"#, "1 filled row");
    passes(r#"{ cards = "demo", min = 2 }"#, "");
    fails(r#"{ cards = "demo", min = 3 }"#, "2 proved demo cards");
}

#[test]
fn a_url_that_does_not_answer_could_not_run() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for status in ["200 OK", "200 OK", "404 Not Found"] {
            let (mut stream, _) = listener.accept().unwrap();
            assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
            let headers = "connection: close\r\ncontent-type: text/plain";
            let answer = format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\nSign\nup");
            stream.write_all(answer.as_bytes()).unwrap();
        }
        // Holds the port, and hangs up on each further request.
        while listener.accept().is_ok() {}
    });
    let project = Project::new("true", &[]);
    for (text, outcome) in [
        ("Sign up", Passed),
        ("Buy", Failed),
        ("up", Failed),
        ("up", CouldNotRun),
    ] {
        let check = format!("{{ url = 'http://{address}', contains = '{text}' }}");
        let result = project.observe(&check).result;
        assert_eq!(result.outcome(), outcome, "{text}");
    }
}

#[test]
fn a_size_or_presence_check_proves_nothing() {
    let mut project = Project::new("true", &[]);
    let empty = project.examine(&[]);
    assert_eq!((empty.outcome, empty.observed.len()), (Failed, 1));
    assert!(empty.findings[0].contains("empty diff"));

    for check in [
        "test -s a.py",
        "{ file = 'a.py' }",
        "{ number = 'wc -l < a.py', min = 1 }",
        "python3 -c 'import a; a.f'",
        "{ changed = 1, except = ['docs/PRD.md'] }",
    ] {
        let work = [Write("a.py", "def f():\n    return 1\n")];
        let proof = project.check(check).grades(Unproved, &work);
        assert!(!proof.is_checked_document, "{check}");
    }
    let excepted = project.examine(&[Write("docs/PRD.md", "")]);
    assert_eq!(excepted.outcome, Failed);

    let notes = [Write("notes.md", NOTES)];
    assert!(!project.grades(Unproved, &notes).is_checked_document);
    project.check("{ table = 'notes.md' }");
    assert!(project.grades(Unproved, &notes).is_checked_document);
}
