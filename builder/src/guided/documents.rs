//! A run's research and PRD, cut to what a small goal needs. The harness writes what it knows.

use agent::{Ending, Halt, Question, Session};
use model::Shape;
use proto::{Opening, RunSpec};
use serde_json::{Map, Value, json};
use tools::CommonTool;

use super::{bench, questions};

const PAGES_MAX: usize = 2;
const PAGE_BYTES: usize = 1_500;
const ANSWER_CHARS: usize = 240;
const ANSWER_TOKENS: u32 = 90;

const NO_SOURCES: &str =
    "No outside source was read, so this cites only the repository's own files.";
const NO_ANSWER: &str = "The model gave no answer.";

/// One short answer for each key. The schema keeps the model from running on.
async fn answers<const N: usize>(
    session: &mut impl Session,
    opening: &Opening,
    (subject, background): (&str, &str),
    wishes: [(&str, &str); N],
) -> Result<[String; N], Halt> {
    let text = json!({ "type": "string", "maxLength": ANSWER_CHARS });
    let properties = Map::from_iter(wishes.map(|(key, _)| (key.to_owned(), text.clone())));
    let keys = Vec::from(wishes.map(|(key, _)| key));
    let list = wishes.map(|(key, wish)| format!("\n- {key}: {wish}"));
    let question = Question {
        subject: subject.to_owned(),
        text: format!(
            "{}\n{background}\n\nWrite no code. Reply in JSON, with one short sentence for each key:{}",
            questions::show(questions::sources(opening)),
            list.concat()
        ),
        shape: Shape::Json(json!({ "type": "object", "properties": properties, "required": keys })),
        temperature: 0.2,
        max_tokens: ANSWER_TOKENS * N as u32,
    };
    let reply: Value = serde_json::from_str(&session.ask(question).await?).unwrap_or_default();
    let answer = |key: &str| reply[key].as_str().filter(|text| !text.trim().is_empty());
    Ok(wishes.map(|(key, _)| text::one_line(answer(key).unwrap_or(NO_ANSWER), ANSWER_CHARS)))
}

fn paths(opening: &Opening) -> String {
    let paths = questions::sources(opening).map(|source| format!("`{}`", source.path));
    match Vec::from_iter(paths).join(", ") {
        none if none.is_empty() => "no source file that could be found".to_owned(),
        paths => paths,
    }
}

/// The pages that the goal names, or else the first that a search finds. Each with its text.
async fn pages(
    session: &mut impl Session,
    goal: &str,
    may_search: bool,
) -> Result<Vec<(String, String)>, Halt> {
    let mut urls = checks::cited_urls(goal);
    if urls.is_empty() && may_search {
        let query = json!({ "query": text::one_line(goal, 200) });
        let found = session.call(CommonTool::WebSearch, query).await?;
        urls.extend(
            checks::cited_urls(&found.output)
                .into_iter()
                .filter(|_| !found.failed),
        );
    }
    let mut pages = Vec::new();
    for url in urls.into_iter().take(PAGES_MAX) {
        let step = session
            .call(CommonTool::FetchUrl, json!({ "url": url }))
            .await?;
        if !step.failed {
            pages.push((url, text::abridge(&step.output, PAGE_BYTES)));
        }
    }
    Ok(pages)
}

pub(super) async fn research(
    spec: &RunSpec,
    opening: &Opening,
    may_search: bool,
    session: &mut impl Session,
) -> Result<Ending, Halt> {
    let pages = pages(session, &spec.goal, may_search).await?;
    let background: String = pages
        .iter()
        .map(|(_, text)| format!("\n{text}\n"))
        .collect();
    // Shown the goal, a model describes the code as if that were done.
    let wishes = [("today", "what this code does now")];
    let [today] = answers(session, opening, ("the research", &background), wishes).await?;
    let sources = match Vec::from_iter(pages.iter().map(|(url, _)| format!("<{url}>"))) {
        none if none.is_empty() => NO_SOURCES.to_owned(),
        urls => format!(
            "Besides the repository's own files, this read {}.",
            urls.join(" and ")
        ),
    };
    let tests = questions::test_file(opening)
        .map(|file| format!(", with the nearest tests in `{}`", file.path));
    let content = format!(
        "# Research\n\n{sources}\n\n## Where does the change belong?\n\nMost likely in {}.\n\n\
         ## What does that code do today?\n\n{today}\n\n## How is it tested?\n\nBy `{}`{}.\n",
        paths(opening),
        spec.test_command,
        tests.unwrap_or_default()
    );
    hand_in(
        session,
        &spec.research_path,
        content,
        "Short research for a small goal.",
    )
    .await
}

pub(super) async fn prd(
    spec: &RunSpec,
    opening: &Opening,
    session: &mut impl Session,
) -> Result<Ending, Halt> {
    let wishes = [
        ("why", "why the task is worth doing"),
        ("use", "how a caller will use the result"),
    ];
    let task = format!("# Task\n\n{}", opening.task);
    let [why, usage] = answers(session, opening, ("the PRD", &task), wishes).await?;
    let content = format!(
        "# PRD\n\n## Fit test\n\n{why}\n\n## Scope\n\n{}\n\nMost likely in {}.\n\n\
         ## User flow\n\n{usage}\n\n## Non-goals\n\nAny other change in behaviour.\n\n\
         ## Metrics\n\n`{}` passes, with a test that fails without the change.\n",
        text::one_line(&spec.goal, 2_000),
        paths(opening),
        spec.test_command
    );
    hand_in(
        session,
        &spec.prd_path,
        content,
        "A short PRD for a small goal.",
    )
    .await
}

async fn hand_in(
    session: &mut impl Session,
    path: &str,
    content: String,
    summary: &str,
) -> Result<Ending, Halt> {
    bench::insist(
        session,
        CommonTool::WriteFile,
        json!({ "path": path, "content": content }),
    )
    .await?;
    bench::submit(session, summary).await
}
