//! HTTP clients for the services that we call.

mod favorites;
mod jwks;
mod oauth;

use std::error::Error;

use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, Response};
use serde::de::DeserializeOwned;

pub use self::favorites::{FavoritesClient, FavoritesLogin};
pub use self::jwks::KeySet;
pub(crate) use self::jwks::PublicKey;
pub use self::oauth::{ClientCredentials, OAuthClient};
use crate::wire::strip_byte_order_mark;

type BoxError = Box<dyn Error + Send + Sync>;

const MAX_RESPONSE_BYTES: usize = 4 * 1024 * 1024;

/// The client follows no redirects, so a token is never sent to another host and HTTPS never becomes HTTP.
fn http_client() -> reqwest::Result<Client> {
    Client::builder().user_agent("pin-engagement").redirect(Policy::none()).build()
}

/// Sends the request and parses the response. Errors omit the URL, because it may contain a secret.
async fn fetch_json<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, BoxError> {
    let response = request.send().await.map_err(reqwest::Error::without_url)?;
    if !response.status().is_success() {
        return Err(format!("it responded with status {}", response.status()).into());
    }

    Ok(serde_json::from_slice(strip_byte_order_mark(&read_body(response).await?))?)
}

async fn read_body(mut response: Response) -> Result<Vec<u8>, BoxError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend(chunk);
        if body.len() > MAX_RESPONSE_BYTES {
            return Err(format!("its response is over the limit of {MAX_RESPONSE_BYTES} bytes").into());
        }
    }

    Ok(body)
}
