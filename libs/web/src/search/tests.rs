use assert_matches::assert_matches;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;

use super::*;
use crate::test_server::serve;

async fn searxng(status: u16, answer: Value) -> Result<Vec<Source>, Error> {
    let handler = move |uri: Uri| async move {
        assert_eq!(uri.query(), Some("format=json&q=a+%26+b"));
        (StatusCode::from_u16(status).unwrap(), Json(answer))
    };
    let host = serve(Router::new().route("/sx/search", get(handler))).await;
    let url = format!("http://{host}/sx/");
    Search::Searxng { url }.search("a & b").await
}

#[tokio::test]
async fn five_distinct_sources_come_most_credible_first() {
    let hosts = "reddit.com a.example a.example b.example nature.com c.example d.example e.example";
    let address = |host: &str| format!("https://{host}/");
    let result = |host| json!({ "url": address(host), "content": "Vec<T>\nis" });
    let mut results = vec![
        json!({ "url": null }),
        json!({ "url": "ftp://science.org/" }),
    ];
    results.extend(hosts.split(' ').map(result));

    let sources = searxng(200, json!({ "results": results })).await.unwrap();
    let urls: Vec<&str> = sources.iter().map(|source| source.url.as_str()).collect();
    let want = "nature.com a.example b.example c.example d.example".split(' ');
    assert_eq!(urls, Vec::from_iter(want.map(address)));
    assert_eq!(sources[0].tier, "peer-reviewed");
    assert_eq!(sources[0].snippet, "Vec<T> is");
}

#[tokio::test]
async fn no_results_is_told_apart_from_no_search() {
    assert_eq!(searxng(200, json!({ "results": [] })).await, Ok(Vec::new()));
    let locked_out = json!({ "results": [], "unresponsive_engines": [["one", "CAPTCHA"]] });
    for (status, answer) in [(200, locked_out), (429, json!({}))] {
        let result = searxng(status, answer).await;
        assert_matches!(result, Err(Error::Unreachable { .. }));
    }
    let json_is_off = searxng(403, json!({})).await.unwrap_err();
    assert!(json_is_off.to_string().contains("search.formats"));
}

#[tokio::test]
async fn brave_gets_the_key_and_its_markup_is_removed() {
    let handler = |headers: HeaderMap| async move {
        if headers["x-subscription-token"] != "made-up" {
            return Err(StatusCode::UNPROCESSABLE_ENTITY);
        }
        let description = "It&#x27;s <strong>here</strong>";
        let result =
            json!({ "title": "A", "url": "https://a.example/", "description": description });
        Ok(Json(json!({ "web": { "results": [result] } })))
    };
    let host = serve(Router::new().fallback(handler)).await;
    let brave = |key: &str| Search::Brave {
        url: format!("http://{host}"),
        api_key: key.to_owned(),
    };

    let sources = brave("made-up").search("a").await.unwrap();
    assert_eq!(sources[0].title, "A");
    assert_eq!(sources[0].snippet, "It's here");
    let refusal = brave("wrong").search("a").await.unwrap_err();
    assert!(refusal.to_string().contains("BRAVE_API_KEY"));
    assert!(!format!("{:?}", brave("made-up")).contains("made-up"));
}
