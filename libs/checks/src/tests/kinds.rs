use proto::Grade::Unproved;
use proto::Outcome::{CouldNotRun, Failed, Passed};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use super::Project;
use super::Step::Write;

const NOTES: &str =
    "# Scope\nhttps://read.test/page/#a and https://unread.test/\n\na|b\n-|-\n1|2\n";

#[tokio::test]
async fn each_kind_passes_and_fails() {
    let project = Project::new("true", &[Write("notes.md", NOTES)]).await;
    for (check, outcome, detail) in [
        (
            "grep -q Scope notes.md # a comment",
            Passed,
            "exited with 0",
        ),
        ("./missing.sh", Failed, "exited with 127"),
        (
            r#"{ number = "echo 5", min = 1, max = 9 }"#,
            Passed,
            "printed 5",
        ),
        (r#"{ number = "echo 5", max = 4 }"#, Failed, "at most 4"),
        (r#"{ number = "echo 5; false" }"#, Failed, "exited with 1"),
        (r#"{ file = "notes.md", headings = ["scope"] }"#, Passed, ""),
        (
            r#"{ file = "notes.md", headings = ["Flow"] }"#,
            Failed,
            "Flow",
        ),
        (r#"{ file = "other.md" }"#, Failed, "not a file"),
        (
            r#"{ citations = "notes.md" }"#,
            Passed,
            "https://unread.test/",
        ),
        (
            r#"{ citations = "notes.md", min = 2 }"#,
            Failed,
            "https://unread.test/",
        ),
        (r#"{ table = "notes.md", columns = ["B"] }"#, Passed, ""),
        (r#"{ table = "notes.md", min = 2 }"#, Failed, "1 filled row"),
        (r#"{ cards = "demo", min = 2 }"#, Passed, ""),
        (
            r#"{ cards = "demo", min = 3 }"#,
            Failed,
            "2 proved demo cards",
        ),
    ] {
        let result = project.observe(check).await.result;
        assert_eq!(result.outcome(), outcome, "{check}: {result:?}");
        assert!(result.detail.contains(detail), "{check}: {result:?}");
    }
}

#[tokio::test]
async fn a_url_that_does_not_answer_could_not_run() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        for status in ["200 OK", "200 OK", "404 Not Found"] {
            let (mut stream, _) = listener.accept().await.unwrap();
            assert!(stream.read(&mut [0; 4096]).await.unwrap() > 0);
            let headers = "connection: close\r\ncontent-type: text/plain";
            let answer = format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\nSign\nup");
            stream.write_all(answer.as_bytes()).await.unwrap();
        }
        // Holds the port, and hangs up on each further request.
        while listener.accept().await.is_ok() {}
    });
    let project = Project::new("true", &[]).await;
    for (text, outcome) in [
        ("Sign up", Passed),
        ("Buy", Failed),
        ("up", Failed),
        ("up", CouldNotRun),
    ] {
        let check = format!("{{ url = 'http://{address}', contains = '{text}' }}");
        assert_eq!(
            project.observe(&check).await.result.outcome(),
            outcome,
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_size_or_presence_check_proves_nothing() {
    let mut project = Project::new("true", &[]).await;
    let empty = project.examine(&[]).await;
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
        let proof = project.check(check).grades(Unproved, &work).await;
        assert!(!proof.is_checked_document, "{check}");
    }
    assert_eq!(
        project.examine(&[Write("docs/PRD.md", "")]).await.outcome,
        Failed
    );

    let notes = [Write("notes.md", NOTES)];
    assert!(!project.grades(Unproved, &notes).await.is_checked_document);
    project.check("{ table = 'notes.md' }");
    assert!(project.grades(Unproved, &notes).await.is_checked_document);
}
