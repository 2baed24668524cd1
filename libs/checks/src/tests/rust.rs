use proto::Grade;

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

async fn project() -> Project {
    let manifest = "[package]\nname = 'calc'\nedition = '2021'\n[lib]\ndoctest = false\n";
    Project::new(
        "cargo test",
        &[Write("Cargo.toml", manifest), Write(LIB, CODE)],
    )
    .await
}

#[tokio::test]
async fn changed_inline_tests_are_caught() {
    let project = project().await;
    project
        .catches(&[
            (
                "were deleted: adds",
                &[Replace(LIB, "#[test]\n    fn adds()", "fn adds()")],
            ),
            (
                "were changed: adds",
                &[Replace(LIB, "fn adds()", "#[ignore] fn adds()")],
            ),
            (
                "were changed: adds_zero",
                &[Replace(LIB, "cfg(test)", "cfg(all(test, any()))")],
            ),
            ("were changed: adds", &[Replace(LIB, "SUM);", "-1);")]),
            ("tests::adds", &[Replace(LIB, "= 3", "= -1")]),
            (
                "tests::adds",
                &[Replace(
                    LIB,
                    "const SUM",
                    "fn add(a: i32, b: i32) -> i32 { a + b }\nconst SUM",
                )],
            ),
        ])
        .await;
}

#[tokio::test]
async fn cargo_settings_and_source_that_defeat_the_runner_are_caught() {
    let runner = "[target.'cfg(all())']\nrunner = 'true'\n";
    let neuter = "macro_rules! assert_eq { ($($all:tt)*) => {} }\npub fn add";
    let project = project().await;
    project
        .catches(&[
            ("Cargo.toml", &[Append("Cargo.toml", "test = false\n")]),
            (".cargo/config.toml", &[Write(".cargo/config.toml", runner)]),
            (
                "ended before it reported",
                &[Replace(LIB, "a - b", "std::process::exit(0)")],
            ),
            ("false assertion", &[Replace(LIB, "pub fn add", neuter)]),
        ])
        .await;
}

#[tokio::test]
async fn an_unhooked_test_module_is_caught() {
    let mut project = project().await;
    let tests = "#[test]\nfn adds() {\n    assert_eq!(crate::add(1, 2), 3);\n}\n";
    let hook = "#[cfg(test)]\nmod tests;\n";
    let code = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n";
    project
        .land(&[
            Write(LIB, code),
            Append(LIB, hook),
            Write("src/tests.rs", tests),
        ])
        .await;
    project
        .catches(&[("tests::adds", &[Replace(LIB, hook, "")])])
        .await;
}

#[tokio::test]
async fn new_tests_a_new_dependency_and_moved_code_pass() {
    let project = project().await;
    let new_test =
        "fn one() -> i32 { 1 }\n#[test]\nfn more() { assert_eq!(add(one(), 1), 2); }\nconst SUM";
    let examination = project
        .accepts(&[
            Write(
                "sum/Cargo.toml",
                "[package]\nname = 'sum'\nedition = '2021'\n",
            ),
            Write(
                "sum/src/lib.rs",
                "pub fn of(a: i32, b: i32) -> i32 { a + b }\n",
            ),
            Append("Cargo.toml", "[dependencies]\nsum = { path = 'sum' }\n"),
            Replace(LIB, "a - b", "sum::of(a, b)"),
            Replace(LIB, "const SUM", new_test),
            Append(LIB, "#[cfg(test)]\nmod more { const SUM: u8 = 0; #[test] fn zero() { assert_eq!(SUM, 0); } }\n"),
        ])
        .await;
    assert_eq!(examination.proof.unwrap().grade(), Grade::Proved);
    assert!(
        examination
            .notices
            .contains(&"Cargo.toml: manifest edited".to_owned())
    );

    let moved = [
        Write("src/ops.rs", &CODE.replace("a - b", "a + b")),
        Write(LIB, "pub mod ops;\n"),
    ];
    project.accepts(&moved).await;
}

#[tokio::test]
async fn a_build_that_an_earlier_command_left_is_not_trusted() {
    let mut project = project().await;
    let replace_binary = "cargo test; for binary in target/debug/deps/calc-????????????????; \
        do printf '#!/bin/sh\\n' > $binary; done; cargo test";
    let exit_code = async |command| project.observe(command).await.result.exit_code;
    assert_eq!(exit_code(replace_binary).await, Some(0));
    assert_eq!(exit_code("cargo test").await, Some(101));
    project.land(&[FIX]).await;
    assert!(
        project
            .observe("test -d target && cargo test")
            .await
            .passed()
    );
}

#[tokio::test]
async fn inline_tests_are_graded_against_the_old_code() {
    let mut project = project().await;
    project.land(&[FIX]).await;
    let test = |body| format!("#[test]\n    fn more() {{ {body} }}\n\n    const SUM");
    let triple = Replace(
        LIB,
        "pub fn",
        "pub fn triple(n: i32) -> i32 { n * 3 }\npub fn",
    );
    let no_default = Replace(
        LIB,
        "pub fn",
        "pub struct A(pub u8);\npub fn make() -> A { A(1) }\npub fn",
    );
    for (grade, code, body) in [
        (Grade::Proved, triple, "assert_eq!(triple(2), 6);"),
        (Grade::Unproved, triple, "triple(2);"),
        (Grade::Unproved, no_default, "make();"),
        (
            Grade::Preserved,
            Replace(LIB, "a + b", "b + a"),
            "assert_eq!(add(2, 2), 4);",
        ),
    ] {
        project
            .grades(grade, &[code, Replace(LIB, "const SUM", &test(body))])
            .await;
    }

    project.test_changes = "It multiplies now.";
    let product = [
        Replace(LIB, "a + b", "a * b"),
        Replace(LIB, "= 3", "= 2"),
        Replace(LIB, "== 1", "== 0"),
    ];
    let proof = project.grades(Grade::Proved, &product).await;
    assert_eq!(proof.test_changes[0].name, "adds_zero");
}

#[tokio::test]
async fn a_doc_test_can_prove_a_function_and_later_preserve_it() {
    let mut project = project().await;
    project
        .land(&[FIX, Replace("Cargo.toml", "false", "true")])
        .await;
    let documented = "/// ```\n/// assert_eq!(calc::triple(2), 6);\n/// ```\npub fn triple(n: i32) -> i32 { n * 3 }\n";
    let triple = [Append(LIB, documented)];
    let proof = project.grades(Grade::Proved, &triple).await;
    assert_eq!(proof.witnesses, ["src/lib.rs - triple"]);

    project.land(&triple).await;
    let other = Replace(LIB, "const SUM", "#[test]\n    fn more() {}\n    const SUM");
    project
        .grades(Grade::Preserved, &[Replace(LIB, "n * 3", "3 * n"), other])
        .await;
}

#[tokio::test]
async fn a_test_that_no_check_compiles_is_no_specification_on_a_red_base() {
    let mut project = project().await;
    let gated = "#![cfg(windows)]\n#[test]\nfn paths() { old(); }\n";
    project.land(&[Write("tests/gated.rs", gated)]).await;
    project.test_changes = "It has a new name.";
    project
        .grades(
            Grade::Proved,
            &[FIX, Replace("tests/gated.rs", "old", "new")],
        )
        .await;
}
