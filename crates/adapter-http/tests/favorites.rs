//! Tests the favourites client against a local server, including one that responds incorrectly.
#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::time::Duration;

use adapter_http::{FavoritesClient, FavoritesLogin, Listener, Url};
use domain_selections::Favorites;
use poem::http::StatusCode;
use poem::{IntoResponse, Request, Response};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

const CURSOR_THAT_NEEDS_ESCAPING: &str = "a&b=c +/?";
const LONG_TIMEOUT: Duration = Duration::from_secs(60);
const SHORT_TIMEOUT: Duration = Duration::from_millis(100);

/// Gets the request's cursor and returns the server's response. With `None`, the server never responds.
type Responder = fn(Option<&str>) -> Option<Response>;

fn page(objects: impl IntoIterator<Item = u128>, next_cursor: Option<&str>) -> Option<Response> {
    let items: Vec<_> =
        objects.into_iter().map(|number| json!({"propertyObjectId": Uuid::from_u128(number)})).collect();
    let body = json!({"items": items, "nextCursor": next_cursor});
    Some(body.to_string().into_response())
}

/// Starts a server and returns its base URL.
async fn start_server(respond: Responder) -> Url {
    let endpoint = poem::endpoint::make(move |request: Request| async move {
        let expected_path = format!("/base/api/internal/favorites/users/{}/property-objects", Uuid::max());
        assert_eq!(request.uri().path(), expected_path);
        assert_eq!(request.header("authorization"), Some("Bearer ours"));

        let query: HashMap<String, String> = request.params().unwrap();
        match respond(query.get("cursor").map(String::as_str)) {
            Some(response) => response,
            None => std::future::pending().await,
        }
    });

    let listener = Listener::bind(([127, 0, 0, 1], 0).into(), Duration::from_secs(75)).await.unwrap();
    let base_url = format!("http://{}/base/", listener.address()).parse().unwrap();
    tokio::spawn(listener.serve(endpoint, CancellationToken::new()));
    base_url
}

async fn fetch_favorites(timeout: Duration, respond: Responder) -> Result<Vec<u128>, String> {
    let base_url = start_server(respond).await;
    let client =
        FavoritesClient::new(&base_url, Some(FavoritesLogin::Fixed("ours".into())), timeout).unwrap();

    let objects = client.of(Uuid::max().into(), 500).await.map_err(|fault| kernel::explain(&fault))?;
    Ok(objects.iter().map(|object| object.uuid().as_u128()).collect())
}

#[tokio::test]
async fn all_pages_are_fetched_and_duplicates_are_dropped() {
    let objects = fetch_favorites(LONG_TIMEOUT, |cursor| match cursor {
        None => page([3, 1], Some(CURSOR_THAT_NEEDS_ESCAPING)),
        Some(CURSOR_THAT_NEEDS_ESCAPING) => page([], Some("last")),
        Some(_) => page([1, 2], None),
    });
    assert_eq!(objects.await, Ok(vec![3, 1, 2]));
}

#[tokio::test]
async fn an_endless_list_is_read_only_until_there_are_too_many_objects() {
    let objects = fetch_favorites(LONG_TIMEOUT, |cursor| {
        let start: u128 = cursor.map_or(1, |cursor| cursor.parse().unwrap());
        let end = start + 100;
        page(start..end, Some(&end.to_string()))
    });
    assert_eq!(objects.await.unwrap().len(), 600);
}

#[tokio::test]
async fn the_error_says_what_the_server_did_wrong() {
    let second_page_fails: Responder = |cursor| match cursor {
        None => page([1], Some("next")),
        Some(_) => Some(StatusCode::BAD_GATEWAY.into()),
    };

    for (result, expected) in [
        (fetch_favorites(LONG_TIMEOUT, second_page_fails).await, "502"),
        (fetch_favorites(LONG_TIMEOUT, |_| page([1], Some("again"))).await, "same cursor twice"),
        (fetch_favorites(LONG_TIMEOUT, |_| Some("<html>".into())).await, "expected value"),
        (fetch_favorites(LONG_TIMEOUT, |_| page([0], None)).await, "all-zero"),
        (fetch_favorites(SHORT_TIMEOUT, |_| None).await, "took over"),
    ] {
        let error = result.unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
