//! Fetches one page as text, checking the policy at every hop.

use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Response};
use url::Url;

use crate::policy::{Policy, Reach};
use crate::transport::{self, BODY_BYTES_MAX, TIME_LIMIT};
use crate::{Error, html};

const REDIRECTS_MAX: usize = 10;

#[derive(Clone, Debug)]
pub struct Fetcher {
    policy: Policy,
    // Two clients, so that a connection to an allowed host is never reused for another URL.
    public_only: Client,
    anywhere: Client,
    time_limit: Duration,
    /// With these, nothing else can be fetched.
    only_pages: Option<Vec<Page>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// After redirects.
    pub url: String,
    pub status: u16,
    pub title: Option<String>,
    /// At most 2 MiB.
    pub text: String,
    /// A limit was reached, so `text` is not the whole page.
    pub cut: bool,
}

impl Fetcher {
    /// `allow_hosts` names, as `host` or `host:port`, the private servers that may be fetched.
    pub fn new(allow_hosts: &[String]) -> Result<Self, Error> {
        Ok(Self {
            policy: Policy::new(allow_hosts)?,
            public_only: transport::client(Reach::PublicOnly)?,
            anywhere: transport::client(Reach::Anywhere)?,
            time_limit: TIME_LIMIT,
            only_pages: None,
        })
    }

    /// From now on it answers with these texts, by URL, and never uses the network.
    pub fn confine_to<'a>(&mut self, pages: impl IntoIterator<Item = (&'a String, &'a String)>) {
        let pages = pages.into_iter().map(|(url, text)| Page {
            url: url.clone(),
            status: 200,
            title: None,
            text: text.clone(),
            cut: false,
        });
        self.only_pages = Some(pages.collect());
    }

    /// Any status gives a page: a 404 is an answer too.
    pub async fn fetch(&self, url: &str) -> Result<Page, Error> {
        let url = Url::parse(url).map_err(|_| Error::BadUrl(url.to_owned()))?;
        if let Some(pages) = &self.only_pages {
            let wanted = url.as_str().trim_end_matches('/');
            let page = pages.iter().find(|page| page.url == wanted).cloned();
            return page.ok_or_else(|| transport::unreachable(&url, "no connection"));
        }
        let fetching = async { read_page(self.follow(url.clone()).await?).await };
        match tokio::time::timeout(self.time_limit, fetching).await {
            Ok(result) => result,
            Err(_) => {
                let cause = format!("no whole answer in {:?}", self.time_limit);
                Err(transport::unreachable(&url, cause))
            }
        }
    }

    async fn follow(&self, mut url: Url) -> Result<Response, Error> {
        for _ in 0..=REDIRECTS_MAX {
            let client = match self.policy.reach(&url)? {
                Reach::PublicOnly => &self.public_only,
                Reach::Anywhere => &self.anywhere,
            };
            let request = client.get(url.clone()).header(ACCEPT, "text/*, */*;q=0.5");
            let sent = request.send().await;
            let response = sent.map_err(|error| transport::failure(&url, error))?;
            match redirect_target(&response) {
                Some(target) => url = target,
                None => return Ok(response),
            }
        }
        Err(transport::unreachable(&url, "too many redirects"))
    }
}

fn redirect_target(response: &Response) -> Option<Url> {
    if !response.status().is_redirection() {
        return None;
    }
    let location = response.headers().get(LOCATION)?.as_bytes();
    response.url().join(&String::from_utf8_lossy(location)).ok()
}

async fn read_page(response: Response) -> Result<Page, Error> {
    let (url, status) = (response.url().clone(), response.status());
    let content_type = media_type(&response);
    let mut page = Page {
        url: url.to_string(),
        status: status.as_u16(),
        title: None,
        text: String::new(),
        cut: false,
    };
    let not_text = |content_type: &str| Error::NotText {
        url: url.to_string(),
        content_type: content_type.to_owned(),
    };
    if !is_text(&content_type) {
        if status.is_success() {
            return Err(not_text(&content_type));
        }
        return Ok(page);
    }
    let read = read_text(response).await;
    (page.text, page.cut) = read.map_err(|error| transport::failure(&url, error))?;

    if matches!(content_type.as_str(), "text/html" | "application/xhtml+xml") {
        let (source, base) = (page.text, url.clone());
        let rendering = tokio::task::spawn_blocking(move || html::render(&source, &base));
        let Ok(Ok(rendered)) = rendering.await else {
            return Err(not_text("unreadable HTML"));
        };
        (page.title, page.text) = (rendered.title, rendered.text);
        page.cut |= rendered.cut;
    }
    // Decoding and whole links can make the text longer than the body was.
    page.cut |= page.text.len() > BODY_BYTES_MAX;
    page.text
        .truncate(page.text.floor_char_boundary(BODY_BYTES_MAX));
    Ok(page)
}

/// reqwest decodes by charset but has no size limit, so it is handed the bounded body.
async fn read_text(response: Response) -> reqwest::Result<(String, bool)> {
    let headers = response.headers().clone();
    let (body, cut) = transport::read_bounded(response).await?;
    let mut bounded = http::Response::new(body);
    *bounded.headers_mut() = headers;
    Ok((Response::from(bounded).text().await?, cut))
}

fn media_type(response: &Response) -> String {
    let header = response.headers().get(CONTENT_TYPE);
    let declared = header.and_then(|value| value.to_str().ok()?.split(';').next());
    declared.unwrap_or("text/plain").trim().to_ascii_lowercase()
}

fn is_text(media_type: &str) -> bool {
    let formats = ["json", "ndjson", "xml", "javascript", "yaml", "toml"];
    let format = media_type.rsplit(['/', '+', '-']).next();
    media_type.starts_with("text/") || format.is_some_and(|it| formats.contains(&it))
}

#[cfg(test)]
mod tests;
