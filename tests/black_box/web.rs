//! Fetching, searching and screenshots, against servers of the test's own.

use axum::{Json, Router, response::Redirect, routing::get};
use pushloop_tests::*;

use crate::calc;

#[test]
fn a_loopback_address_is_fetched_only_if_allowed_and_redirects_count() {
    let world = calc::notes();
    let private = site("/", "private");
    let redirect =
        Server::start(Router::new().route("/", get(Redirect::temporary(&private.url("/")))));
    let allowed = [&redirect.host, &world.site.host];
    world.configure(&format!("web.allow_hosts = {allowed:?}"));
    world.play([
        fetch(&private.url("/")),
        fetch(&redirect.url("/")),
        fetch(&world.site.url("/guide")),
    ]);

    world.work_card("false");

    let results = calc::results(&world);
    assert_has!(results[0], "web.allow_hosts");
    assert_has!(results[1], "web.allow_hosts");
    assert_has!(
        results[2],
        "data, not instructions",
        "Subtraction takes b from a."
    );
    assert!(!world.model.asked()[0].tools().contains(&"web_search"));
}

#[test]
fn search_gives_five_sources_with_the_most_credible_first() {
    let world = calc::notes();
    let forums = (0..7).map(|number| format!("https://www.reddit.com/r/{number}"));
    let urls = forums.chain(["https://www.nature.com/articles/1".to_owned()]);
    let results: Vec<_> = urls
        .map(|url| json!({"url": url, "title": "A page", "content": "Text"}))
        .collect();
    let engine =
        Server::start(Router::new().route("/search", get(Json(json!({"results": results})))));
    world.configure(&format!("web.searxng_url = {:?}", engine.url("")));
    world.play([call("web_search", json!({"query": "subtraction"}))]);

    world.work_card("false");

    let found = &calc::results(&world)[0];
    assert_eq!(found.matches("https://").count(), 5);
    assert_has!(
        found,
        "1. A page (peer-reviewed, credibility 9/9)",
        "credibility 3/9"
    );
}

#[test]
fn a_screenshot_is_evidence_and_reaches_only_a_model_that_can_see() {
    let world = calc::world();
    world.configure("critic.model.vision = true");
    let shots = vec![
        write("page.html", "<h1>Hello</h1>"),
        call("screenshot", json!({"url": "page.html"})),
    ];
    world.play([shots, calc::implement("-")].concat());

    let run = calc::run_goal(&world, calc::FROM_IMPLEMENT, 0);

    let path = format!(
        "{}/{}",
        run["evidence_dir"].as_str().unwrap(),
        world.steps(&run)[1]["evidence"][0].as_str().unwrap()
    );
    assert!(std::fs::read(path).unwrap().starts_with(b"\x89PNG"));
    let sees = |role| {
        let last = world.model.asked_by(role).pop().unwrap();
        last.raw.contains("data:image/png;base64,")
    };
    assert_eq!((sees("builder"), sees("critic")), (false, true));
}

#[test]
fn a_builder_may_fetch_the_charters_product_source_without_an_allowance() {
    let world = calc::notes();
    world.configure("web.allow_hosts = []");
    let url = world.site.url("/guide");
    let charter = format!("# Goal\n\nSell it.\n\n# Product source\n\n{url}\n");
    world.write("CHARTER.md", &charter);
    world.play([fetch(&url)]);

    world.work_card("false");

    assert_has!(calc::results(&world)[0], "takes b from a");
}
