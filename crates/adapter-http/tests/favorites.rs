//! The favourites client against a local server that misbehaves in every way that we know of.
#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::time::Duration;

use adapter_http::{FavoritesClient, Listener};
use domain_selections::Favorites;
use poem::http::StatusCode;
use poem::{IntoResponse, Request, Response};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

const ODD_CURSOR: &str = "a&b=c +/?";

fn page(objects: impl IntoIterator<Item = u128>, next: Option<&str>) -> Option<Response> {
    let items: Vec<_> =
        objects.into_iter().map(|number| json!({"propertyObjectId": Uuid::from_u128(number)})).collect();
    Some(json!({"items": items, "nextCursor": next}).to_string().into_response())
}

/// `answer` gets the cursor, and stalls by returning `None`.
async fn favorites(seconds: f64, answer: fn(Option<&str>) -> Option<Response>) -> Result<Vec<u128>, String> {
    let listener = Listener::bind(([127, 0, 0, 1], 0).into()).await.unwrap();
    let base = format!("http://{}/base/", listener.address()).parse().unwrap();
    let server = poem::endpoint::make(move |request: Request| async move {
        assert_eq!(
            request.uri().path(),
            format!("/base/api/internal/favorites/users/{}/property-objects", Uuid::max())
        );
        assert_eq!(request.header("authorization"), Some("Bearer ours"));
        let query: HashMap<String, String> = request.params().unwrap();
        match answer(query.get("cursor").map(String::as_str)) {
            Some(response) => response,
            None => std::future::pending().await,
        }
    });
    tokio::spawn(listener.serve(server, CancellationToken::new()));
    let client = FavoritesClient::new(&base, Some("ours".into()), Duration::from_secs_f64(seconds)).unwrap();
    let objects = client.of(Uuid::max().into(), 500).await.map_err(|fault| kernel::explain(&fault))?;
    Ok(objects.iter().map(|object| object.uuid().as_u128()).collect())
}

#[tokio::test]
async fn pages_are_followed_and_joined_without_repeats() {
    let objects = favorites(60.0, |cursor| match cursor {
        None => page([3, 1], Some(ODD_CURSOR)),
        Some(ODD_CURSOR) => page([], Some("last")),
        Some(_) => page([1, 2], None),
    });
    assert_eq!(objects.await, Ok(vec![3, 1, 2]));
}

#[tokio::test]
async fn an_endless_list_is_read_only_until_there_are_too_many() {
    let objects = favorites(60.0, |cursor| {
        let from: u128 = cursor.map_or(1, |cursor| cursor.parse().unwrap());
        page(from..from + 100, Some(&(from + 100).to_string()))
    });
    assert_eq!(objects.await.unwrap().len(), 600);
}

#[tokio::test]
async fn a_server_that_misbehaves_gives_an_error_that_says_how() {
    let later_page_fails = |cursor: Option<&str>| {
        cursor.map_or(page([1], Some("next")), |_| Some(StatusCode::BAD_GATEWAY.into()))
    };
    for (outcome, words) in [
        (favorites(60.0, later_page_fails).await, "502"),
        (favorites(60.0, |_| page([1], Some("again"))).await, "same cursor twice"),
        (favorites(60.0, |_| Some("<html>".into())).await, "expected value"),
        (favorites(60.0, |_| page([0], None)).await, "all-zero"),
        (favorites(0.1, |_| None).await, "took over"),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
