//! The benches work and clean up. Their figures are for people, so none is held to a bound here.

use std::{fs, path::PathBuf};

use pushloop_tests::*;

#[test]
fn each_role_is_loaded_on_a_throwaway_project_that_is_gone_afterwards() {
    let world = World::without_repository();
    for role in ["board", "driver", "builder", "critic", "reporter"] {
        let size = ["--clients", "2", "--cards", "3", "--history", "5"];

        let figures = world.json(&[&["bench", role], &size[..]].concat());

        for key in ["cycles_per_s", "p50_ms", "p99_ms", "peak_memory_mib"] {
            assert!(figures[key].as_f64().unwrap() > 0.0, "{figures}");
        }
        assert_eq!(fs::read_dir(world.folder.join("state")).unwrap().count(), 0);
    }
}

#[test]
fn an_interrupted_bench_leaves_nothing_behind() {
    let world = World::without_repository();
    let bench = world.start(&["bench", "board", "--cards", "1000000"]);
    let state = world.folder.join("state");
    let is_board = |path: &PathBuf| path.ends_with("board.db");
    until_true("the board", || files_in(&state).keys().any(is_board));

    signal(bench.pid(), Signal::SIGINT);

    assert_has!(bench.wait().expect_code(1).stderr, "interrupted");
    assert_eq!(fs::read_dir(state).unwrap().count(), 0);
}
