//! A small HTTP client for tests, with tokens and assertions.

use std::pin::Pin;

use jsonwebtoken::{EncodingKey, Header};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use time::OffsetDateTime;

pub const JWT_SECRET: &str = "a-key-that-only-the-tests-ever-use";

pub const EVERY_PERMISSION: &str = "user-activity.stats.view user-activity.users.view selections.share \
    selections.internal crm.leads.view dev-stats.view ops.view users.personal-data";

/// Signs a token with [`JWT_SECRET`]. `scope` is a list of permissions, separated by spaces.
pub fn token(subject: impl ToString, scope: &str) -> String {
    let expires = OffsetDateTime::now_utc().unix_timestamp() + 3600;
    let claims = json!({"sub": subject.to_string(), "scope": scope, "exp": expires});
    let key = EncodingKey::from_secret(JWT_SECRET.as_bytes()).unwrap();
    jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()
}

/// A request that is sent when it is awaited. By default it has a service's token with every permission.
pub struct Request {
    builder: RequestBuilder,
    token: Option<String>,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

thread_local! {
    /// Each test has its own thread and runtime, and a client's connections belong to one runtime.
    static CLIENT: Client = Client::builder().no_proxy().build().unwrap();
}

impl Request {
    pub fn new(method: &str, url: &str) -> Self {
        let builder = CLIENT.with(|client| client.request(method.parse().unwrap(), url));
        Self { builder, token: Some(token("a-service", EVERY_PERMISSION)) }
    }

    pub fn with_token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    pub fn without_token(self) -> Self {
        Self { token: None, ..self }
    }

    /// Uses a token of this user that has every permission.
    pub fn as_user(self, user: impl ToString) -> Self {
        self.with_token(token(user, EVERY_PERMISSION))
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { builder: self.builder.header(name, value), ..self }
    }

    pub fn json(self, body: Value) -> Self {
        self.body(body.to_string())
    }

    /// Sets any body, and declares it to be JSON.
    pub fn body(mut self, body: impl Into<reqwest::Body>) -> Self {
        self.builder = self.builder.body(body);
        self.header("content-type", "application/json; charset=utf-8")
    }

    async fn send(self) -> reqwest::Result<Response> {
        let mut builder = self.builder;
        if let Some(token) = self.token {
            builder = builder.bearer_auth(token);
        }
        let response = builder.send().await?;
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        Ok(Response { status, headers, text: response.text().await? })
    }
}

impl IntoFuture for Request {
    type Output = Response;
    type IntoFuture = Pin<Box<dyn Future<Output = Response>>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.send().await.expect("the connection failed") })
    }
}

impl Response {
    /// Asserts the status, and returns the body as JSON. An empty body is returned as null.
    #[track_caller]
    pub fn expect_status(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        if self.text.is_empty() { Value::Null } else { serde_json::from_str(&self.text).unwrap() }
    }

    /// Asserts that this is a problem document with this status and code, whose detail contains `text`.
    #[track_caller]
    pub fn assert_problem(&self, status: u16, code: &str, text: &str) {
        let problem = self.expect_status(status);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!(problem["status"], status, "{problem}");
        assert_eq!(problem["code"], code, "{problem}");
        assert!(problem["detail"].as_str().unwrap().contains(text), "{problem}");
    }
}
