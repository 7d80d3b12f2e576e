use std::collections::HashSet;
use std::time::Duration;

use async_trait::async_trait;
use domain_selections::{Fault, Favorites, ObjectId, UserId};
use reqwest::{Client, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::{Failure, client, fetch};
use crate::wire::Id;

pub struct FavoritesClient {
    client: Client,
    base: String,
    token: Option<SecretString>,
    /// For all pages together.
    time_limit: Duration,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    #[serde(alias = "Items")]
    items: Vec<Favorite>,
    #[serde(alias = "NextCursor")]
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Favorite {
    #[serde(alias = "PropertyObjectId")]
    property_object_id: Id,
}

impl FavoritesClient {
    pub fn new(base: &Url, token: Option<SecretString>, time_limit: Duration) -> reqwest::Result<Self> {
        Ok(Self { client: client()?, base: base.as_str().trim_end_matches('/').into(), token, time_limit })
    }

    async fn follow_pages(&self, user: UserId, enough: usize) -> Result<Vec<ObjectId>, Failure> {
        let url = format!("{}/api/internal/favorites/users/{user}/property-objects", self.base);
        let (mut objects, mut seen, mut cursors, mut cursor) =
            (Vec::new(), HashSet::new(), HashSet::new(), None::<String>);
        loop {
            let mut request = self.client.get(&url).query(&[("cursor", &cursor)]);
            if let Some(token) = &self.token {
                request = request.bearer_auth(token.expose_secret());
            }
            let page: Page = fetch(request).await?;
            objects.extend(
                page.items
                    .iter()
                    .map(|item| item.property_object_id.of::<ObjectId>())
                    .filter(|&object| seen.insert(object)),
            );
            cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
            if cursor.is_none() || objects.len() > enough {
                return Ok(objects);
            }
            if !cursors.insert(cursor.clone()) {
                return Err("it gave the same cursor twice".into());
            }
        }
    }
}

#[async_trait]
impl Favorites for FavoritesClient {
    async fn of(&self, user: UserId, enough: usize) -> Result<Vec<ObjectId>, Fault> {
        let outcome = tokio::time::timeout(self.time_limit, self.follow_pages(user, enough)).await;
        let outcome = outcome.unwrap_or_else(|_| Err(format!("it took over {:?}", self.time_limit).into()));
        outcome.map_err(|cause| Fault::unavailable("the favourites service", cause))
    }
}
