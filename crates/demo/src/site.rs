use kernel::Fault;
use reqwest::{Client, Method};
use serde_json::Value;

/// The API, as one signed-in user calls it.
#[derive(Clone)]
pub struct Site {
    client: Client,
    api: String,
    token: String,
}

impl Site {
    pub fn new(api: &str, token: &str) -> reqwest::Result<Self> {
        Ok(Self { client: Client::builder().no_proxy().build()?, api: api.into(), token: token.into() })
    }

    pub(crate) async fn call(&self, method: Method, path: &str, body: Value) -> Result<(), Fault> {
        let request =
            self.client.request(method, format!("{}{path}", self.api)).bearer_auth(&self.token).json(&body);
        let answer = request.send().await.and_then(|response| response.error_for_status());
        answer.map(drop).map_err(|error| Fault::unavailable("the demo's API", error))
    }
}
