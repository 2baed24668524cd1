//! Writes each link in place and in full. The stock decorators put links in footnotes, which are
//! lost when only the start of a page is shown.

use html2text::render::TextDecorator;
use url::Url;

#[derive(Clone)]
pub(super) struct InlineLinks<'a> {
    base: &'a Url,
    open_link: Option<Url>,
}

impl<'a> InlineLinks<'a> {
    pub(super) fn new(base: &'a Url) -> Self {
        Self {
            base,
            open_link: None,
        }
    }
}

impl TextDecorator for InlineLinks<'_> {
    type Annotation = ();

    fn decorate_link_start(&mut self, href: &str) -> (String, ()) {
        let leads_away = |url: &Url| url.scheme().starts_with("http") && !href.starts_with('#');
        self.open_link = self.base.join(href).ok().filter(leads_away);
        let mark = if self.open_link.is_some() { "[" } else { "" };
        (mark.to_owned(), ())
    }

    fn decorate_link_end(&mut self) -> String {
        let link = self.open_link.take();
        link.map_or_else(String::new, |url| format!("]({url})"))
    }

    fn decorate_em_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_em_end(&self) -> String {
        String::new()
    }

    fn decorate_strong_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_strong_end(&self) -> String {
        String::new()
    }

    fn decorate_strikeout_start(&self) -> (String, ()) {
        ("~~".to_owned(), ())
    }

    fn decorate_strikeout_end(&self) -> String {
        "~~".to_owned()
    }

    fn decorate_code_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_code_end(&self) -> String {
        String::new()
    }

    fn decorate_preformat_first(&self) {}

    fn decorate_preformat_cont(&self) {}

    fn decorate_image(&mut self, _source: &str, description: &str) -> (String, ()) {
        (description.to_owned(), ())
    }

    fn header_prefix(&self, level: usize) -> String {
        "#".repeat(level) + " "
    }

    fn quote_prefix(&self) -> String {
        "> ".to_owned()
    }

    fn unordered_item_prefix(&self) -> String {
        "- ".to_owned()
    }

    fn ordered_item_prefix(&self, number: i64) -> String {
        format!("{number}. ")
    }

    fn make_subblock_decorator(&self) -> Self {
        Self::new(self.base)
    }
}
