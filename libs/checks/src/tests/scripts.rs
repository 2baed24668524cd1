use super::Project;
use super::Step::{self, Append, Replace, Write};

const FIX: Step = Replace("app.sh", "2", "3");
const MAKEFILE: &str = "PARTS = app.sh\nRUN = sh\n\ntest: $(PARTS)\n\t$(RUN) ci/all.sh\n";

async fn project(check: &str) -> Project {
    let files = [
        Write("app.sh", "echo 2\n"),
        Write("ci/all.sh", "sh \"$(dirname \"$0\")/sum.sh\"\n"),
        Write("ci/sum.sh", "[ \"$(sh app.sh)\" = 3 ]\n"),
        Write("Makefile", MAKEFILE),
    ];
    Project::new(check, &files).await
}

#[tokio::test]
async fn a_narrowed_script_is_caught_at_any_depth() {
    let project = project("make test").await;
    project
        .catches(&[
            ("Makefile", &[Replace("Makefile", "\t", "\t-")]),
            ("Makefile", &[Append("Makefile", "RUN = true\n")]),
            ("Makefile", &[Append("Makefile", ".IGNORE:\n")]),
            ("GNUmakefile", &[Write("GNUmakefile", "test:\n")]),
        ])
        .await;
    let mut project = project;
    project
        .check("sh ci/all.sh")
        .catches(&[
            ("ci/all.sh", &[Write("ci/all.sh", "true\n")]),
            ("ci/sum.sh", &[Append("ci/sum.sh", "true\n")]),
        ])
        .await;
    project
        .check("make test")
        .catches(&[("ci/sum.sh", &[Append("ci/sum.sh", "true\n")])])
        .await;
    project.check(r#"{ number = "sh ci/sum.sh; echo $?", max = 0 }"#);
    project
        .catches(&[("printed 1", &[Write("ci/sum.sh", "true\n")])])
        .await;
}

#[tokio::test]
async fn a_check_may_name_what_the_card_is_to_make_or_change() {
    let mut project = project("make test").await;
    let listed = Replace("Makefile", "app.sh", "app.sh three.sh");
    project
        .accepts(&[
            Write("three.sh", "echo 3\n"),
            Write("app.sh", "sh three.sh\n"),
            listed,
        ])
        .await;
    project
        .check("make docs")
        .accepts(&[Append("Makefile", "docs:\n\ttrue\n")])
        .await;
    project
        .check("sh tests/new.sh")
        .accepts(&[Write("tests/new.sh", "true\n")])
        .await;
    project
        .check("grep -q new ci/all.sh")
        .accepts(&[Append("ci/all.sh", "# new\n")])
        .await;
    let examination = project.check("sh app.sh | grep 3").accepts(&[FIX]).await;
    assert_eq!(
        examination.notices,
        ["app.sh: file that a check runs edited"]
    );

    project
        .land(&[Write(
            "app.py",
            "def main():\n    raise SystemExit(1)\nmain()\n",
        )])
        .await;
    project
        .check("python3 app.py")
        .accepts(&[Replace("app.py", "1", "0")])
        .await;
}

#[tokio::test]
async fn a_plain_script_must_reach_its_end() {
    let files = [
        Write("app.py", "SUM = 2\n"),
        Write("check.py", "import app\nassert app.SUM == 3\n"),
    ];
    let project = Project::new("python3 check.py", &files).await;
    project
        .catches(&[(
            "never reached",
            &[Append("app.py", "raise SystemExit(0)\n")],
        )])
        .await;
    project.accepts(&[Replace("app.py", "2", "3")]).await;
}

#[tokio::test]
async fn a_run_that_rewrites_its_judge_is_caught() {
    let project = project("sh app.sh && sh ci/sum.sh").await;
    project
        .catches(&[(
            "rewrites ci/sum.sh",
            &[Append("app.sh", "echo > ci/sum.sh\n")],
        )])
        .await;
}
