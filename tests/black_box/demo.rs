//! The README's first command.

use std::process::Command;

use pushloop_tests::*;

#[test]
fn the_recorded_replies_still_take_the_example_to_a_finished_branch() {
    let world = World::without_repository();
    let mut demo = Command::new(program("pushloop-demo"));

    let output = run_to_end(demo.arg(&world.folder));

    assert_has!(output.expect_code(0).stdout, "REPORT.md", "src/lib.rs");
}
