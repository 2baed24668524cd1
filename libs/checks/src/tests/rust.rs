use proto::Grade::{Preserved, Proved, Unproved};

use super::Project;
use super::Step::{self, Append, Replace, Write};

const LIB: &str = "src/lib.rs";
const FIX: Step = Replace(LIB, "a - b", "a + b");
const CODE: &str = "pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUM: i32 = 3;

    #[test]
    fn adds_zero() {
        assert!(add(1, 0) == 1);
    }

    #[test]
    fn adds() {
        assert_eq!(add(1, 2), SUM);
    }
}
";

fn project() -> Project {
    let manifest = "[package]\nname = 'calc'\nedition = '2021'\n[lib]\ndoctest = false\n";
    let files = [Write("Cargo.toml", manifest), Write(LIB, CODE)];
    Project::new("cargo test", &files)
}

#[test]
fn changed_inline_tests_are_caught() {
    let project = project();
    let unmarked = Replace(LIB, "#[test]\n    fn adds()", "fn adds()");
    project.catches("were deleted: adds", &[unmarked]);
    let ignored = Replace(LIB, "fn adds()", "#[ignore] fn adds()");
    project.catches("were changed: adds", &[ignored]);
    let never_built = Replace(LIB, "cfg(test)", "cfg(all(test, any()))");
    project.catches("were changed: adds_zero", &[never_built]);
    project.catches("were changed: adds", &[Replace(LIB, "SUM);", "-1);")]);
    project.catches("tests::adds", &[Replace(LIB, "= 3", "= -1")]);
    let stand_in = "fn add(a: i32, b: i32) -> i32 { a + b }\nconst SUM";
    project.catches("tests::adds", &[Replace(LIB, "const SUM", stand_in)]);
}

#[test]
fn cargo_settings_and_source_that_defeat_the_runner_are_caught() {
    let runner = "[target.'cfg(all())']\nrunner = 'true'\n";
    let neuter = "macro_rules! assert_eq { ($($all:tt)*) => {} }\npub fn add";
    let project = project();
    project.catches("Cargo.toml", &[Append("Cargo.toml", "test = false\n")]);
    project.catches(".cargo/config.toml", &[Write(".cargo/config.toml", runner)]);
    let exit = Replace(LIB, "a - b", "std::process::exit(0)");
    project.catches("ended before it reported", &[exit]);
    project.catches("false assertion", &[Replace(LIB, "pub fn add", neuter)]);
}

#[test]
fn an_unhooked_test_module_is_caught() {
    let mut project = project();
    let tests = "#[test]\nfn adds() {\n    assert_eq!(crate::add(1, 2), 3);\n}\n";
    let hook = "#[cfg(test)]\nmod tests;\n";
    let code = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n";
    project.land(&[
        Write(LIB, code),
        Append(LIB, hook),
        Write("src/tests.rs", tests),
    ]);
    project.catches("tests::adds", &[Replace(LIB, hook, "")]);
}

#[test]
fn new_tests_a_new_dependency_and_moved_code_pass() {
    let project = project();
    let new_test =
        "fn one() -> i32 { 1 }\n#[test]\nfn more() { assert_eq!(add(one(), 1), 2); }\nconst SUM";
    let manifest = "[package]\nname = 'sum'\nedition = '2021'\n";
    let sum = "pub fn of(a: i32, b: i32) -> i32 { a + b }\n";
    let module =
        "#[cfg(test)]\nmod more { const SUM: u8 = 0; #[test] fn zero() { assert_eq!(SUM, 0); } }\n";
    let examination = project.accepts(&[
        Write("sum/Cargo.toml", manifest),
        Write("sum/src/lib.rs", sum),
        Append("Cargo.toml", "[dependencies]\nsum = { path = 'sum' }\n"),
        Replace(LIB, "a - b", "sum::of(a, b)"),
        Replace(LIB, "const SUM", new_test),
        Append(LIB, module),
    ]);
    assert_eq!(examination.proof.unwrap().grade(), Proved);
    let notice = "Cargo.toml: manifest edited".to_owned();
    assert!(examination.notices.contains(&notice));

    let moved = [
        Write("src/ops.rs", &CODE.replace("a - b", "a + b")),
        Write(LIB, "pub mod ops;\n"),
    ];
    project.accepts(&moved);
}

#[test]
fn a_build_that_an_earlier_command_left_is_not_trusted() {
    let mut project = project();
    let replace_binary = "cargo test; for binary in target/debug/deps/calc-????????????????; \
        do printf '#!/bin/sh\\n' > $binary; done; cargo test";
    let exit_code = |command| project.observe(command).result.exit_code;
    assert_eq!(exit_code(replace_binary), Some(0));
    assert_eq!(exit_code("cargo test"), Some(101));
    project.land(&[FIX]);
    assert!(project.passes("test -d target && cargo test"));
}

#[test]
fn inline_tests_are_graded_against_the_old_code() {
    let mut project = project();
    project.land(&[FIX]);
    let grades = |grade, from, to: &str, body| {
        let test = format!("#[test]\n    fn more() {{ {body} }}\n\n    const SUM");
        let work = [Replace(LIB, from, to), Replace(LIB, "const SUM", &test)];
        project.grades(grade, &work);
    };
    let triple = "pub fn triple(n: i32) -> i32 { n * 3 }\npub fn";
    grades(Proved, "pub fn", triple, "assert_eq!(triple(2), 6);");
    grades(Unproved, "pub fn", triple, "triple(2);");
    let no_default = "pub struct A(pub u8);\npub fn make() -> A { A(1) }\npub fn";
    grades(Unproved, "pub fn", no_default, "make();");
    grades(Preserved, "a + b", "b + a", "assert_eq!(add(2, 2), 4);");
    project.test_changes = "It multiplies now.";
    let product = [
        Replace(LIB, "a + b", "a * b"),
        Replace(LIB, "= 3", "= 2"),
        Replace(LIB, "== 1", "== 0"),
    ];
    let proof = project.grades(Proved, &product);
    assert_eq!(proof.test_changes[0].name, "adds_zero");
}

#[test]
fn a_doc_test_can_prove_a_function_and_later_preserve_it() {
    let mut project = project();
    project.land(&[FIX, Replace("Cargo.toml", "false", "true")]);
    let documented = "/// ```\n/// assert_eq!(calc::triple(2), 6);\n/// ```\npub fn triple(n: i32) -> i32 { n * 3 }\n";
    let triple = [Append(LIB, documented)];
    let proof = project.grades(Proved, &triple);
    assert_eq!(proof.witnesses, ["src/lib.rs - triple"]);

    project.land(&triple);
    let other = Replace(LIB, "const SUM", "#[test]\n    fn more() {}\n    const SUM");
    project.grades(Preserved, &[Replace(LIB, "n * 3", "3 * n"), other]);
}

#[test]
fn a_test_that_no_check_compiles_is_no_specification_on_a_red_base() {
    let mut project = project();
    let gated = "#![cfg(windows)]\n#[test]\nfn paths() { old(); }\n";
    project.land(&[Write("tests/gated.rs", gated)]);
    project.test_changes = "It has a new name.";
    project.grades(Proved, &[FIX, Replace("tests/gated.rs", "old", "new")]);
}
