use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;

use super::*;
use crate::test_server::serve;

async fn fetch_from(router: Router) -> Result<Page, Error> {
    let host = serve(router).await;
    let fetcher = Fetcher::new(slice::from_ref(&host)).unwrap();
    fetcher.fetch(&format!("http://{host}/")).await
}

async fn fetch(answer: impl IntoResponse + Clone + Send + Sync + 'static) -> Result<Page, Error> {
    fetch_from(Router::new().fallback(|| async move { answer })).await
}

#[tokio::test]
async fn a_redirect_leads_to_a_page_as_text() {
    let router = Router::new()
        .route("/", get(Redirect::temporary("/docs/a")))
        .route("/docs/a", get(Html("<title>A</title><a href=b>Next</a>")));
    let page = fetch_from(router).await.unwrap();
    let folder = page.url.strip_suffix("/docs/a").unwrap();
    assert_eq!(page.text, format!("[Next]({folder}/docs/b)"));
    assert_eq!(page.title.as_deref(), Some("A"));
    assert_eq!((page.status, page.cut), (200, false));
}

#[tokio::test]
async fn an_unlisted_private_server_gets_no_request_by_address_name_or_redirect() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&requests);
    let count = move || async move { counter.fetch_add(1, Ordering::SeqCst).to_string() };
    let by_address = serve(Router::new().fallback(count)).await;
    let by_name = by_address.replace("127.0.0.1", "localhost");

    for host in [by_address, by_name.clone()] {
        let url = format!("http://{host}/");
        let refusal = Err(Error::Refused { host });
        assert_eq!(Fetcher::new(&[]).unwrap().fetch(&url).await, refusal);
        assert_eq!(fetch(Redirect::temporary(&url)).await, refusal);
    }
    assert_eq!(requests.load(Ordering::SeqCst), 0);

    let allowed = Fetcher::new(slice::from_ref(&by_name)).unwrap();
    assert!(allowed.fetch(&format!("http://{by_name}/")).await.is_ok());
}

#[tokio::test]
async fn any_status_is_a_page_but_only_text_is_read() {
    let page = fetch((StatusCode::NOT_FOUND, "<b>gone</b>")).await.unwrap();
    assert_eq!((page.status, page.text.as_str()), (404, "<b>gone</b>"));
    let json = fetch(([(CONTENT_TYPE, "application/ld+json")], "{}")).await;
    assert_eq!(json.unwrap().text, "{}");
    let pdf = fetch(([(CONTENT_TYPE, "application/pdf")], "%PDF")).await;
    assert!(matches!(pdf, Err(Error::NotText { .. })));
}

#[tokio::test]
async fn the_declared_charset_is_used() {
    let header = (CONTENT_TYPE, "text/html; charset=iso-8859-1");
    let latin = ([header], b"caf\xe9".to_vec());
    assert_eq!(fetch(latin).await.unwrap().text, "café");
}

#[tokio::test]
async fn a_huge_page_is_cut() {
    let page = fetch("€".repeat(BODY_BYTES_MAX)).await.unwrap();
    assert!(page.cut && page.text.len() <= BODY_BYTES_MAX && page.text.starts_with('€'));
}

#[tokio::test]
async fn endless_redirects_and_silence_are_unreachable() {
    let looping = fetch(Redirect::temporary("/")).await.unwrap_err();
    assert!(looping.to_string().contains("too many redirects"));

    let host = serve(Router::new().fallback(std::future::pending::<()>)).await;
    let mut fetcher = Fetcher::new(slice::from_ref(&host)).unwrap();
    fetcher.time_limit = Duration::from_millis(50);
    let silent = fetcher.fetch(&format!("http://{host}/")).await;
    assert!(matches!(silent, Err(Error::Unreachable { .. })));
}
