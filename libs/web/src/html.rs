//! HTML to Markdown-like text.

mod decorator;

use std::io::{self, Read};
use std::time::{Duration, Instant};

use html2text::render::TrivialDecorator;
use html2text::{Handle, RcDom, config};
use url::Url;

use self::decorator::InlineLinks;

/// Wide enough that paragraphs are seldom wrapped, which would split a phrase that is looked for.
const WIDTH: usize = 100_000;
const DEPTH_MAX: usize = 256;
/// Parsing is quadratic in nesting depth, and a thread cannot be cancelled from outside.
const PARSE_TIME_LIMIT: Duration = Duration::from_secs(10);
const TITLE_CHARS_MAX: usize = 300;
const UNSEEN: &[&str] = &["script", "style", "noscript", "template", "svg", "iframe"];

pub(crate) struct Rendered {
    pub(crate) title: Option<String>,
    pub(crate) text: String,
    pub(crate) cut: bool,
}

pub(crate) fn render(html: &str, url: &Url) -> Result<Rendered, html2text::Error> {
    let config = config::with_decorator(InlineLinks::new(url))
        .raw_mode(true)
        .unicode_strikeout(false)
        .allow_width_overflow();
    let mut input = TimedInput {
        unread: html.as_bytes(),
        deadline: Instant::now() + PARSE_TIME_LIMIT,
    };
    let dom = config.parse_html(&mut input)?;
    let (title, too_deep) = prune(&dom);
    let text = config.render_to_string(config.dom_to_render_tree(&dom)?, WIDTH)?;
    Ok(Rendered {
        title: title.and_then(|title| title_text(&title)),
        text: text.trim().to_owned(),
        cut: too_deep || !input.unread.is_empty(),
    })
}

/// A snippet of HTML as one line without markup.
pub(crate) fn plain_line(html: &str) -> String {
    let config = config::with_decorator(TrivialDecorator::new());
    let text = config.string_from_read(html.as_bytes(), WIDTH);
    one_line(text.as_deref().unwrap_or(html))
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Removes what a reader would not see, and nesting deep enough to overflow a stack. Returns the
/// title element and whether any nesting was removed.
fn prune(dom: &RcDom) -> (Option<Handle>, bool) {
    let (mut title, mut too_deep) = (None, false);
    let mut stack = vec![(dom.document.clone(), 0)];
    while let Some((node, depth)) = stack.pop() {
        if title.is_none() && is_one_of(&node, &["title"]) {
            title = Some(node.clone());
        }
        let mut children = node.children.borrow_mut();
        children.retain(|child| !is_one_of(child, UNSEEN));
        if depth == DEPTH_MAX && !children.is_empty() {
            too_deep = true;
            children.clear();
        }
        stack.extend(children.iter().rev().map(|it| (it.clone(), depth + 1)));
    }
    (title, too_deep)
}

fn is_one_of(node: &Handle, names: &[&str]) -> bool {
    node.element_name()
        .is_some_and(|name| names.contains(&name.as_str()))
}

/// The renderer skips `<head>`, so the title's text is rendered as a document of its own.
fn title_text(title: &Handle) -> Option<String> {
    let dom = RcDom::default();
    dom.document.children.swap(&title.children);
    let config = config::with_decorator(TrivialDecorator::new());
    let tree = config.dom_to_render_tree(&dom).ok()?;
    let text = one_line(&config.render_to_string(tree, WIDTH).ok()?);
    (!text.is_empty()).then(|| text.chars().take(TITLE_CHARS_MAX).collect())
}

/// Input that ends early once its time is up.
struct TimedInput<'a> {
    unread: &'a [u8],
    deadline: Instant,
}

impl Read for TimedInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() >= self.deadline {
            return Ok(0);
        }
        self.unread.read(buffer)
    }
}

#[cfg(test)]
mod tests;
