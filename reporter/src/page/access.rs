//! Who may use the page. Sandboxed commands can reach loopback, and so can any web site.

use std::{fs, sync::Arc};

use anyhow::Result;
use axum::{
    extract::{Query, Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{Html, IntoResponse, Response},
};
use project::write_atomically;
use serde::Deserialize;

use crate::view;

const SAFETY_HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Made on first use and kept, so that an open page outlives a restart.
pub(super) fn token(state: &project::State) -> Result<String> {
    let path = state.path().join("reporter/page-token");
    let kept = fs::read_to_string(&path).unwrap_or_default();
    if !kept.trim().is_empty() {
        return Ok(kept.trim().to_owned());
    }
    let token = proto::random_hex(24);
    write_atomically(&path, token.as_bytes())?;
    Ok(token)
}

pub(super) struct Access {
    hosts: [String; 2],
    token: String,
    /// A browser sends a cookie to every port of a host, so a product under test on another port
    /// would get it. It therefore only reads: an action needs the token itself.
    cookie: String,
}

impl Access {
    pub(super) fn new(port: u16, token: &str) -> Access {
        Access {
            hosts: ["127.0.0.1", "localhost"].map(|host| format!("{host}:{port}")),
            token: token.to_owned(),
            cookie: format!(
                "pushloop-{port}={}",
                proto::blob_hash(format!("read {token}").as_bytes())
            ),
        }
    }
}

fn text<'a>(request: &'a Request, name: &HeaderName) -> Option<&'a str> {
    request
        .headers()
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

/// Compares hashes, so that the time taken says nothing about the secret.
fn is_same(offered: &str, secret: &str) -> bool {
    proto::blob_hash(offered.as_bytes()) == proto::blob_hash(secret.as_bytes())
}

pub(super) async fn check_source(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let host = text(&request, &header::HOST).unwrap_or_default();
    let is_ours = access.hosts.iter().any(|ours| ours == host)
        && text(&request, &header::ORIGIN).is_none_or(|origin| origin == format!("http://{host}"));
    if !is_ours {
        let why = format!(
            "the page answers only to itself, at http://{}\n",
            access.hosts[0]
        );
        return (StatusCode::FORBIDDEN, why).into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in SAFETY_HEADERS {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(super) async fn check_token(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    #[derive(Deserialize)]
    struct InUrl {
        token: String,
    }
    let in_url = Query::<InUrl>::try_from_uri(request.uri())
        .is_ok_and(|query| is_same(&query.token, &access.token));
    let bearer =
        text(&request, &header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    let has_token = in_url || bearer.is_some_and(|bearer| is_same(bearer, &access.token));
    let mut cookies = text(&request, &header::COOKIE)
        .unwrap_or_default()
        .split(';');
    let has_cookie = cookies.any(|cookie| is_same(cookie.trim(), &access.cookie));
    match (request.method() == Method::GET, has_token, has_cookie) {
        (true, false, false) => {
            return (StatusCode::UNAUTHORIZED, Html(view::locked().into_string())).into_response();
        }
        (false, false, _) => {
            let why =
                "Open the page from the address that `pushloop status` prints, and try again.";
            return (StatusCode::UNAUTHORIZED, why).into_response();
        }
        _ => {}
    }
    let response = next.run(request).await;
    let cookie = format!(
        "{}; Path=/; HttpOnly; SameSite=Strict; Max-Age=2592000",
        access.cookie
    );
    (in_url.then_some([(header::SET_COOKIE, cookie)]), response).into_response()
}
