//! What surrounds every view: the top bar, the kill and questions that wait.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use project::Project;
use proto::Question;
use serde_json::{Map, Value};
use text::printable;

use super::{ICON, parts::empty};

pub(crate) fn frame(
    project: &Project,
    questions: &[Question],
    title: &str,
    content: Markup,
) -> Markup {
    let name = project.root().file_name().unwrap_or_default();
    let (name, is_stopped) = (name.to_string_lossy(), project.is_stopped());
    let open = questions.iter().filter(|it| it.approved.is_none());
    let body = html! {
        a.skip href="#content" { "Skip to the content" }
        header.bar {
            a.brand href="/" { (brand(&name)) }
            span #link role="status" { "Connecting" }
            div #switch data-live {
                @if is_stopped {
                    button.primary #kill data-post="/resume" { "Resume" }
                } @else {
                    button.danger #kill data-post="/stop" { "Stop" }
                }
            }
        }
        main #content {
            div #attention data-live aria-live="polite" {
                @if is_stopped { (stopped()) }
                @for waiting in open { (question(waiting)) }
            }
            (content)
        }
        p #toast role="alert" {}
    };
    document(&format!("{title} · {name}"), served_assets(), body)
}

fn served_assets() -> Markup {
    html! {
        link rel="icon" href="/assets/icon.svg";
        link rel="stylesheet" href="/assets/page.css";
        script type="module" src="/assets/page.js" {}
    }
}

pub(super) fn document(title: &str, head: Markup, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · pushloop" }
                (head)
            }
            body { (body) }
        }
    }
}

pub(super) fn brand(name: &str) -> Markup {
    html! { (PreEscaped(ICON)) strong { "pushloop" } span.muted { (name) } }
}

pub(super) fn stopped() -> Markup {
    html! {
        div.notice { p { strong { "Stopped. " } "No command or model call runs until the kill switch is lifted." } }
    }
}

fn question(question: &Question) -> Markup {
    let id = question.id;
    let arguments: Result<Map<String, Value>, _> = serde_json::from_str(&question.arguments);
    html! {
        section.notice.question {
            p {
                strong { "Allow " code { (question.tool) } "? " }
                a href={ "/cards/" (question.card_id) } { "Card " (question.card_id) }
                " waits for you: " (printable(&question.why))
            }
            @if let Ok(arguments) = arguments {
                dl {
                    @for (name, value) in arguments {
                        dt { (name) }
                        dd { pre { (printable(&value.as_str().map_or(value.to_string(), str::to_owned))) } }
                    }
                }
            } @else {
                pre { (printable(&question.arguments)) }
            }
            div.row {
                button.primary id={ "approve-" (id) } data-post={ "/questions/" (id) "/approve" } { "Approve" }
                button id={ "deny-" (id) } data-post={ "/questions/" (id) "/deny" } { "Deny" }
            }
        }
    }
}

pub(crate) fn trouble(error: &anyhow::Error) -> Markup {
    let why = format!("{error:#}");
    html! { section.panel #trouble data-live { (empty("This cannot be shown", html! { (why) })) } }
}

pub(crate) fn locked() -> Markup {
    let hint = html! { "Run " code { "pushloop status" } " in your project, and open the address that it prints." };
    let body = html! { main { section.panel { (empty("This page needs its token", hint)) } } };
    document(
        "Locked",
        html! { link rel="stylesheet" href="/assets/page.css"; },
        body,
    )
}
