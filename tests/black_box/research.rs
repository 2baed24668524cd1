//! Research where there is no web.

use axum::{Json, Router, routing::get};
use pushloop_tests::*;

use crate::calc::{self, run_goal};

fn notes(text: &str) -> Vec<Say> {
    vec![write("docs/0-research.md", text), submit()]
}

fn then_the_rest(research: Vec<Say>) -> impl FnMut(&Asked) -> Say + Send {
    script([research, calc::prd(), calc::implement("-")].concat())
}

#[test]
fn with_no_search_service_it_cites_files_that_exist_and_the_report_says_so() {
    let world = calc::world();
    let research = [notes("See `maths.py`."), notes("See [it](../calc.py:2).")];
    world.model.answer(then_the_rest(research.concat()));

    let run = run_goal(&world, &[], 0);

    assert_has!(
        world.model.asked()[2].opening(),
        "no file of the repository"
    );
    let says_so = "cites only the repository's own files: calc.py";
    assert_has!(world.report(&run), says_so);
    assert_has!(world.github.pull_requests()[0]["body"], says_so);
}

#[test]
fn a_search_service_must_be_used_unless_it_cannot_be_reached() {
    let world = calc::world();
    let found =
        json!({"results": [{"url": world.site.url("/guide"), "title": "A", "content": "B"}]});
    let engine = Server::start(Router::new().route("/search", get(Json(found))));
    let search = vec![call("web_search", json!({"query": "subtraction"}))];
    let research = [search, notes("See calc.py.")].concat();

    world.configure(&format!("web.searxng_url = {:?}", engine.url("")));
    world.play(research.clone());
    let run = run_goal(&world, &[], 3);
    assert_has!(world.report(&run), "cites 0 fetched URLs");

    drop(engine);
    world.model.answer(then_the_rest(research));
    run_goal(&world, &[], 0);
}
