//! Reads a user's favourites from the favourites service.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_selections::{Fault, Favorites, ObjectId, UserId};
use messaging::access_token::TokenSource;
use reqwest::{Client, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::{BoxError, fetch_json, http_client};
use crate::wire::Id;

/// Where the bearer token of each request comes from.
pub enum FavoritesLogin {
    Fixed(SecretString),
    Renewed(Arc<dyn TokenSource>),
}

pub struct FavoritesClient {
    client: Client,
    base_url: String,
    login: Option<FavoritesLogin>,
    /// The time limit for fetching all pages of one list.
    timeout: Duration,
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
    pub fn new(base_url: &Url, login: Option<FavoritesLogin>, timeout: Duration) -> reqwest::Result<Self> {
        let base_url = base_url.as_str().trim_end_matches('/').to_owned();
        Ok(Self { client: http_client()?, base_url, login, timeout })
    }

    /// Fetches pages until the list ends or there are more than `enough` distinct objects.
    async fn fetch_pages(&self, user: UserId, enough: usize) -> Result<Vec<ObjectId>, BoxError> {
        let mut objects = Vec::new();
        let mut seen_objects = HashSet::new();
        let mut seen_cursors = HashSet::new();
        let mut cursor: Option<String> = None;

        loop {
            let page = self.fetch_page(user, cursor.as_deref()).await?;
            for favorite in page.items {
                let object: ObjectId = favorite.property_object_id.into_typed();
                if seen_objects.insert(object) {
                    objects.push(object);
                }
            }

            cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
            if cursor.is_none() || objects.len() > enough {
                return Ok(objects);
            }
            if !seen_cursors.insert(cursor.clone()) {
                return Err("it returned the same cursor twice".into());
            }
        }
    }

    async fn fetch_page(&self, user: UserId, cursor: Option<&str>) -> Result<Page, BoxError> {
        let url = format!("{}/api/internal/favorites/users/{user}/property-objects", self.base_url);
        let request = self.client.get(url).query(&[("cursor", cursor)]);
        let request = match &self.login {
            Some(FavoritesLogin::Fixed(token)) => request.bearer_auth(token.expose_secret()),
            Some(FavoritesLogin::Renewed(source)) => {
                request.bearer_auth(source.token().await?.secret.expose_secret())
            }
            None => request,
        };
        fetch_json(request).await
    }
}

#[async_trait]
impl Favorites for FavoritesClient {
    async fn of(&self, user: UserId, enough: usize) -> Result<Vec<ObjectId>, Fault> {
        let result = match tokio::time::timeout(self.timeout, self.fetch_pages(user, enough)).await {
            Ok(result) => result,
            Err(_elapsed) => Err(format!("it took over {:?}", self.timeout).into()),
        };
        result.map_err(|cause| Fault::unavailable("the favourites service", cause))
    }
}
