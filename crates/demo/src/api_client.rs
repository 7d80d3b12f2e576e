//! The HTTP client that sends the demo's traffic.

use kernel::Fault;
use reqwest::{Client, Method};
use serde_json::Value;

/// Calls the API as one signed-in user.
#[derive(Clone)]
pub struct ApiClient {
    client: Client,
    base_url: String,
    token: String,
}

impl ApiClient {
    pub fn new(base_url: &str, token: &str) -> reqwest::Result<Self> {
        let client = Client::builder().no_proxy().build()?;
        Ok(Self { client, base_url: base_url.into(), token: token.into() })
    }

    /// An empty answer is returned as null.
    pub(crate) async fn call(&self, method: Method, path: &str, body: Value) -> Result<Value, Fault> {
        let url = format!("{}{path}", self.base_url);
        let request = self.client.request(method, url).bearer_auth(&self.token).json(&body);

        match request.send().await.and_then(|response| response.error_for_status()) {
            Ok(response) => Ok(response.json().await.unwrap_or_default()),
            Err(error) => Err(Fault::unavailable("the demo's API", error)),
        }
    }
}
