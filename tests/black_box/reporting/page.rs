use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
};

use super::*;
use crate::calc;

const HOSTILE: &str = "<script>document.title='owned'</script><img src=x>";

fn page_url(world: &World) -> String {
    until("the page", || {
        world.json(&["status"])["page_url"]
            .as_str()
            .map(str::to_owned)
    })
}

#[test]
fn a_run_is_started_watched_approved_and_stopped_in_a_browser() {
    let world = calc::world();
    let mut replies = [calc::research(&world), calc::prd()].concat();
    replies.push(Say::Nothing);
    world.model.answer(script(replies));
    let _up = world.up(REPORTER_ONLY);
    let mut browser = Browser::open(&page_url(&world));
    browser.see("#link", "Live");
    browser.see("#board", "No cards yet");
    assert_eq!(browser.eval("location.search"), "");
    browser.enter("#goal", " ");
    browser.see("#toast", "The run did not start");

    browser.click("input[value=approve-every-step]");
    browser.enter("#goal", &format!("--{HOSTILE}"));

    browser.see("[aria-current=step]", "Research");
    browser.see(".question", "fetch_url");
    for phase in ["PRD", "Implement"] {
        until_true(phase, || {
            browser.eval("document.querySelector('.question .primary')?.click()");
            browser.eval("document.querySelector('[aria-current=step] strong').innerText") == phase
        });
    }
    browser.click("[data-post='/stop']");
    browser.see("[data-standing=stopped]", "Implement");
    browser.see("#runs", HOSTILE);
    browser.see("#kill", "Resume");
    browser.click("[data-phase=prd] a");
    browser.see("#prd", "PRD.md");
    browser.click("#prd a");
    browser.see(".diff .added", "+## Scope");
    browser.see("#link", "Live");
    browser.click("[data-post='/resume']");
    browser.see("#kill", "Stop");

    browser.click(".brand");
    browser.see("#board", "Done");
    world.add_card(HOSTILE, "false");
    browser.see("[data-status=ready] .card", HOSTILE);
    assert_eq!(
        browser.eval("document.querySelectorAll('main script, main img').length"),
        0
    );
    browser.resize(360, 740);
    assert_eq!(
        browser.eval("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
}

#[test]
fn the_page_and_the_digest_give_each_grade() {
    let world = calc::world();
    let refactoring = vec![edit("calc.py", "a + b", "b + a"), submit()];
    world
        .model
        .answer(script([calc::implement("-"), refactoring].concat()));
    let _up = world.up(&[]);
    calc::run_goal(&world, calc::FROM_IMPLEMENT, 0);
    world.settled(&world.add_card("Swap the terms", "python3 -m unittest"));

    assert_has!(
        world.pushloop(&["digest"]).stdout,
        format!("{} (proved)", calc::GOAL),
        "Swap the terms (preserved)"
    );
    let mut browser = Browser::open(&page_url(&world));
    browser.see("[data-status=done]", "preserved");
    browser.see("#runs", "proved");
    browser.click("#runs a.grow");
    browser.see("#run .heading", "test_sub fails without the change");
    browser.resize(360, 740);
    assert_eq!(
        browser.eval("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
}

#[test]
fn only_the_token_opens_the_page_and_only_from_the_page_itself() {
    let world = calc::notes();
    world.model.answer(script([
        write("a.txt", "a"),
        submit(),
        write("b.txt", "b"),
        submit(),
    ]));
    let _up = world.up(&[]);
    world.settled(&world.add_card("Write b", "cat b.txt"));
    let url = page_url(&world);
    let (host, token) = url
        .trim_start_matches("http://")
        .split_once("/?token=")
        .unwrap();
    let send = |line: &str, headers: &str| {
        let mut stream = TcpStream::connect(host).unwrap();
        let host = if headers.contains("Host:") {
            String::new()
        } else {
            format!("Host: {host}\r\n")
        };
        write!(stream, "{line} HTTP/1.0\r\n{host}{headers}\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    };
    let code = |line: &str, headers: &str| send(line, headers)[9..12].to_owned();
    let bearer = format!("Authorization: Bearer {token}\r\n");

    for line in [
        "GET /",
        "GET /?token=",
        "GET /cards/1",
        "GET /runs/a",
        "GET /blobs/a",
        "GET /events",
        "GET /metrics",
        "POST /start",
        "POST /stop",
        "POST /questions/1/approve",
    ] {
        assert_eq!(code(line, ""), "401", "{line}");
    }
    assert_eq!(code("GET /assets/page.css", ""), "200");
    assert_eq!(
        code("GET /", &format!("{bearer}Host: rebound.example\r\n")),
        "403"
    );
    assert_eq!(
        code(
            "POST /stop",
            &format!("{bearer}Origin: http://127.0.0.1:1\r\n")
        ),
        "403"
    );
    let opened = send(&format!("GET /?token={token}"), "");
    let cookie = opened
        .split("set-cookie: ")
        .nth(1)
        .unwrap()
        .split(';')
        .next()
        .unwrap();
    let cookie = format!("Cookie: {cookie}\r\n");
    assert_eq!(code("POST /stop", &cookie), "401");
    assert!(!world.root.join(".pushloop/STOP").exists() && !cookie.contains(token));

    assert_has!(
        send("GET /cards/1", &cookie),
        "bounced by checks",
        "No such file",
        "+b"
    );
    assert_eq!(code("GET /cards/99", &cookie), "404");
    let metrics = send("GET /metrics", &bearer);
    assert_has!(
        metrics,
        "pushloop_cards_done_24h 1\n",
        "pushloop_bounce_rate_checks 0.5\n",
        "pushloop_bounce_rate_model 0\n"
    );
    exported(&world, "status/reviews.jsonl", r#""judge":"checks""#);
}

#[test]
fn a_taken_port_is_reported_and_the_rest_goes_on() {
    let (world, taken) = (calc::notes(), TcpListener::bind("127.0.0.1:0").unwrap());
    world.configure(&format!(
        "page.port = {}",
        taken.local_addr().unwrap().port()
    ));
    let _up = world.up(REPORTER_ONLY);
    exported(&world, "status/index.html", "No cards yet");
    assert_has!(
        world.pushloop(&["status"]).stdout,
        "is taken; set `page.port`"
    );
}

#[test]
fn a_cards_screenshot_is_shown_and_its_question_can_be_denied() {
    let world = calc::notes();
    let _up = world.up(REPORTER_ONLY);
    world.add_card("Draw the page", "false");
    let builder = world.board(Role::Builder);
    block_on(async {
        let token = claim(&builder).await;
        let picture = builder
            .put_blob(include_bytes!("../../../docs/page.png"))
            .await
            .unwrap();
        let step = Step {
            tool: "screenshot".into(),
            picture,
            ..Step::default()
        };
        let entry = Some(Entry {
            kind: Some(entry::Kind::Step(step)),
        });
        builder
            .append(AppendRequest { token, entry })
            .await
            .unwrap();
        let ask = AskRequest {
            token,
            tool: "run".into(),
            arguments: HOSTILE.into(),
            why: String::new(),
        };
        builder.ask(ask).await.unwrap();
    });

    let mut browser = Browser::open(&page_url(&world).replace("/?", "/cards/1?"));

    until_true("the picture", || {
        browser.eval("document.querySelector('.item img').naturalWidth > 0") == true
    });
    browser.see(".question", HOSTILE);
    browser.see("#link", "Live");
    browser.click("[data-post$=deny]");
    let answer = until("the answer", || {
        block_on(builder.questions()).unwrap()[0].approved
    });
    assert!(!answer);
}
