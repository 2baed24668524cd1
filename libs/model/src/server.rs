//! HTTP to one model server: its addresses, its key and its transport errors.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{RequestBuilder, Response, redirect};
use serde_json::Value;
use url::{Host, Url};

use crate::{Error, Settings, refusal};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(30);
/// Room for the model list of a large hosted router.
const DOCUMENT_BYTES_MAX: usize = 16 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Server {
    http: reqwest::Client,
    base: Url,
    lookup_timeout: Duration,
}

/// The status and body of a request that is not streamed.
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) body: Vec<u8>,
}

impl Answer {
    /// The body of a successful answer, or null.
    pub(crate) fn json(&self) -> Value {
        match self.status {
            200..=299 => serde_json::from_slice(&self.body).unwrap_or_default(),
            _ => Value::Null,
        }
    }

    pub(crate) fn refusal(&self) -> Error {
        refusal::from_status(self.status, &self.body)
    }
}

impl Server {
    pub(crate) fn new(settings: &Settings) -> Result<Self, Error> {
        let base = base_url(&settings.url)?;
        // This fails only if a provider is installed already, which serves as well.
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            .default_headers(key_header(settings.api_key.as_deref())?)
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect::Policy::none())
            // Servers drop idle connections while a tool runs, and reusing one looks like an outage.
            .pool_max_idle_per_host(0);
        if is_loopback(&base) {
            builder = builder.no_proxy();
        }
        let http = builder.build().map_err(|error| {
            let cause = root_cause(error);
            Error::Setup(format!(
                "cannot set up HTTPS ({cause}); install CA certificates"
            ))
        })?;
        Ok(Self {
            http,
            base,
            lookup_timeout: LOOKUP_TIMEOUT.min(settings.silence_timeout),
        })
    }

    /// Scheme, host and port: safe to print, unlike a URL that may hold a password.
    pub(crate) fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    /// A route of the OpenAI-compatible API, under `/v1`.
    pub(crate) fn compatible(&self, route: &str) -> Url {
        self.url(self.base.path(), route)
    }

    /// A route of the server's own API, beside `/v1`.
    pub(crate) fn native(&self, route: &str) -> Url {
        self.url(self.base.path().trim_end_matches("/v1"), route)
    }

    fn url(&self, prefix: &str, route: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{prefix}/{route}"));
        url
    }

    pub(crate) fn post(&self, url: Url, json: String) -> RequestBuilder {
        let request = self.http.post(url).body(json);
        request.header(CONTENT_TYPE, "application/json")
    }

    pub(crate) async fn get(&self, url: Url) -> Result<Answer, Error> {
        self.look_up(self.http.get(url)).await
    }

    pub(crate) async fn look_up(&self, request: RequestBuilder) -> Result<Answer, Error> {
        let response = self.send(request.timeout(self.lookup_timeout)).await?;
        self.read(response).await
    }

    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response, Error> {
        request.send().await.map_err(|error| self.outage(error))
    }

    pub(crate) async fn read(&self, mut response: Response) -> Result<Answer, Error> {
        let status = response.status().as_u16();
        let mut body = Vec::new();
        while body.len() < DOCUMENT_BYTES_MAX
            && let Some(chunk) = response.chunk().await.map_err(|error| self.outage(error))?
        {
            body.extend_from_slice(&chunk);
        }
        Ok(Answer { status, body })
    }

    pub(crate) fn outage(&self, error: reqwest::Error) -> Error {
        let (origin, cause) = (self.origin(), root_cause(error));
        Error::Outage(format!(
            "{origin}: {cause}; check that it is running, and `model.url`"
        ))
    }
}

fn base_url(text: &str) -> Result<Url, Error> {
    let parsed = Url::parse(text).ok();
    let Some(mut url) = parsed.filter(|url| matches!(url.scheme(), "http" | "https")) else {
        let advice = "`model.url` is not an HTTP URL; write it like http://127.0.0.1:11434/v1";
        return Err(Error::Setup(advice.to_owned()));
    };
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(if path.is_empty() { "/v1" } else { &path });
    Ok(url)
}

fn key_header(api_key: Option<&str>) -> Result<HeaderMap, Error> {
    let Some(key) = api_key else {
        return Ok(HeaderMap::new());
    };
    let mut value = HeaderValue::from_str(&format!("Bearer {}", key.trim())).map_err(|_| {
        let advice = "the model's API key has a control character; set its secret again";
        Error::Setup(advice.to_owned())
    })?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// reqwest's own message is only "error sending request".
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    cause.to_string()
}
