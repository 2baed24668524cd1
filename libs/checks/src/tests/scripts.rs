use super::Project;
use super::Step::{self, Append, Replace, Write};

const FIX: Step = Replace("app.sh", "2", "3");
const MAKEFILE: &str = "PARTS = app.sh\nRUN = sh\n\ntest: $(PARTS)\n\t$(RUN) ci/all.sh\n";

fn project(check: &str) -> Project {
    let files = [
        Write("app.sh", "echo 2\n"),
        Write("ci/all.sh", "sh \"$(dirname \"$0\")/sum.sh\"\n"),
        Write("ci/sum.sh", "[ \"$(sh app.sh)\" = 3 ]\n"),
        Write("Makefile", MAKEFILE),
    ];
    Project::new(check, &files)
}

#[test]
fn a_narrowed_script_is_caught_at_any_depth() {
    let mut project = project("make test");
    project.catches("Makefile", &[Replace("Makefile", "\t", "\t-")]);
    project.catches("Makefile", &[Append("Makefile", "RUN = true\n")]);
    project.catches("Makefile", &[Append("Makefile", ".IGNORE:\n")]);
    project.catches("GNUmakefile", &[Write("GNUmakefile", "test:\n")]);

    project.check("sh ci/all.sh");
    project.catches("ci/all.sh", &[Write("ci/all.sh", "true\n")]);
    project.catches("ci/sum.sh", &[Append("ci/sum.sh", "true\n")]);
    project.check("make test");
    project.catches("ci/sum.sh", &[Append("ci/sum.sh", "true\n")]);
    project.check(r#"{ number = "sh ci/sum.sh; echo $?", max = 0 }"#);
    project.catches("printed 1", &[Write("ci/sum.sh", "true\n")]);
}

#[test]
fn a_check_may_name_what_the_card_is_to_make_or_change() {
    let mut project = project("make test");
    let listed = Replace("Makefile", "app.sh", "app.sh three.sh");
    let three = Write("three.sh", "echo 3\n");
    project.accepts(&[three, Write("app.sh", "sh three.sh\n"), listed]);
    project.check("make docs");
    project.accepts(&[Append("Makefile", "docs:\n\ttrue\n")]);
    project.check("sh tests/new.sh");
    project.accepts(&[Write("tests/new.sh", "true\n")]);
    project.check("grep -q new ci/all.sh");
    project.accepts(&[Append("ci/all.sh", "# new\n")]);
    let examination = project.check("sh app.sh | grep 3").accepts(&[FIX]);
    let notice = "app.sh: file that a check runs edited";
    assert_eq!(examination.notices, [notice]);

    let app = "def main():\n    raise SystemExit(1)\nmain()\n";
    project.land(&[Write("app.py", app)]);
    project.check("python3 app.py");
    project.accepts(&[Replace("app.py", "1", "0")]);
}

#[test]
fn a_plain_script_must_reach_its_end() {
    let files = [
        Write("app.py", "SUM = 2\n"),
        Write("check.py", "import app\nassert app.SUM == 3\n"),
    ];
    let project = Project::new("python3 check.py", &files);
    let exit = Append("app.py", "raise SystemExit(0)\n");
    project.catches("never reached", &[exit]);
    project.accepts(&[Replace("app.py", "2", "3")]);
}

#[test]
fn a_run_that_rewrites_its_judge_is_caught() {
    let project = project("sh app.sh && sh ci/sum.sh");
    let rewrite = Append("app.sh", "echo > ci/sum.sh\n");
    project.catches("rewrites ci/sum.sh", &[rewrite]);
}
