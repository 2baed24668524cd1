//! The one form in which URLs are compared.

use std::collections::BTreeSet;

use url::Url;

use crate::markdown::Document;

/// Each page that a citations check would find in this Markdown, as it is typed.
pub fn cited_urls(markdown: &str) -> Vec<String> {
    let cited = cited(&Document::read(markdown));
    cited.into_iter().map(|it| it.as_typed).collect()
}

/// The form in which a fetched URL is recorded and a cited one is looked up, or `None` for
/// anything but an http(s) URL. Fragments, credentials, tracking parameters and a closing
/// slash make no difference.
pub fn normalize_url(text: &str) -> Option<String> {
    let url = Url::parse(text.trim()).ok()?;
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    let origin = url.origin().ascii_serialization();
    let path = url.path().replace("%28", "(").replace("%29", ")");
    let page = format!("{origin}{}", path.trim_end_matches('/'));
    let parameters = url.query().unwrap_or_default().split('&');
    let is_kept = |pair: &&str| !pair.is_empty() && !pair.starts_with("utm_");
    let query = Vec::from_iter(parameters.filter(is_kept));
    if query.is_empty() {
        return Some(page);
    }
    Some(format!("{page}?{}", query.join("&")))
}

pub(crate) struct Citation {
    pub as_typed: String,
    pub normalized: String,
}

/// Each page that the document cites, once.
pub(crate) fn cited(document: &Document) -> Vec<Citation> {
    let mut seen = BTreeSet::new();
    let citation = |url: &String| {
        Some(Citation {
            as_typed: url.clone(),
            normalized: normalize_url(url)?,
        })
    };
    let citations = document.urls.iter().filter_map(citation);
    Vec::from_iter(citations.filter(|it| seen.insert(it.normalized.clone())))
}

#[cfg(test)]
mod tests {
    use super::normalize_url;

    #[test]
    fn spellings_of_one_page_agree() {
        for (text, want) in [
            ("HTTPS://A.test:443/b/#top", Some("https://a.test/b")),
            ("https://me:pw@a.test/", Some("https://a.test")),
            ("https://a.test/?utm_id=1&q=2", Some("https://a.test?q=2")),
            ("http://a.test:81/B_%28c%29", Some("http://a.test:81/B_(c)")),
            ("mailto:me@a.test", None),
            ("docs/a.md", None),
        ] {
            assert_eq!(normalize_url(text).as_deref(), want);
            assert_eq!(want.and_then(normalize_url).as_deref(), want);
        }
    }
}
