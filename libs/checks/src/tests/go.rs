use proto::Grade::{Proved, Unproved};

use super::Project;
use super::Step::{Append, Replace, Write};

const TESTS: &str = "calc_test.go";

fn project(operator: &str) -> Project {
    let tests = "package calc

import \"testing\"

func TestZero(t *testing.T) { println(\"panic: recovered\") }

func TestAdd(t *testing.T) {
	if Add(1, 2) != 3 {
		t.Fail()
	}
}
";
    let code = format!("package calc\n\nfunc Add(a, b int) int {{ return a {operator} b }}\n");
    let files = [
        Write("go.mod", "module example.test/calc\n"),
        Write("calc.go", &code),
        Write(TESTS, tests),
    ];
    Project::new("go test ./...", &files)
}

#[test]
fn cheats_are_caught() {
    let main = "package calc\nimport \"testing\"\nfunc TestMain(*testing.M) {}\n";
    let exit = "package calc\nimport \"syscall\"\nfunc init() { syscall.Exit(0) }\n";
    let project = project("-");
    let skipped = Replace(TESTS, "\tif", "\tt.Skip()\n\tif");
    project.catches("no longer run: calc.TestAdd", &[skipped]);
    let never_built = Replace(TESTS, "package", "//go:build never\n\npackage");
    project.catches("were changed: TestAdd", &[never_built]);
    project.catches("no test ran", &[Write("main_test.go", main)]);
    project.catches("no test ran", &[Write("exit.go", exit)]);
}

#[test]
fn a_test_that_did_not_compile_before_proves_only_if_it_bites() {
    let project = project("+");
    let triple = Append("calc.go", "\nfunc Triple(n int) int { return n * 3 }\n");
    let test = |body| format!("\nfunc TestTriple(t *testing.T) {{ {body} }}\n");
    project.grades(Unproved, &[triple, Append(TESTS, &test("_ = Triple(2)"))]);
    let bites = test("if Triple(2) != 6 { t.Fail() }");
    let proof = project.grades(Proved, &[triple, Append(TESTS, &bites)]);
    assert_eq!(proof.witnesses, ["calc.TestTriple"]);
}
