//! The services that we call.

mod favorites;
mod jwks;

use std::error::Error;

use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder};
use serde::de::DeserializeOwned;

pub use self::favorites::FavoritesClient;
pub use self::jwks::KeySet;

type Failure = Box<dyn Error + Send + Sync>;

const LARGEST_ANSWER: usize = 4 << 20;

/// It follows no redirect, so a token never goes elsewhere and HTTPS never becomes HTTP.
fn client() -> reqwest::Result<Client> {
    Client::builder().user_agent("pin-engagement").redirect(Policy::none()).build()
}

/// Its errors leave the URL out, which may hold a secret.
async fn fetch<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Failure> {
    let mut response = request.send().await.map_err(reqwest::Error::without_url)?;
    if !response.status().is_success() {
        return Err(format!("it answered {}", response.status()).into());
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend(chunk);
        if body.len() > LARGEST_ANSWER {
            return Err(format!("its answer is over {LARGEST_ANSWER} bytes").into());
        }
    }
    Ok(serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body))?)
}
