//! Requests that read as one line in a test.

use std::pin::Pin;

use jsonwebtoken::{EncodingKey, Header};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use time::OffsetDateTime;

pub const SECRET: &str = "a-key-that-only-the-tests-ever-use";

pub(crate) const EVERY_PERMISSION: &str = "user-activity.stats.view user-activity.users.view selections.share \
    selections.internal crm.leads.view dev-stats.view ops.view";

pub fn token(subject: impl ToString, scope: &str) -> String {
    let claims = json!({"sub": subject.to_string(), "scope": scope, "exp": OffsetDateTime::now_utc().unix_timestamp() + 3600});
    jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(SECRET.as_bytes()).unwrap())
        .unwrap()
}

/// Await it to send it.
pub struct Call {
    request: RequestBuilder,
    token: Option<String>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

thread_local! {
    /// Each test has its own thread and runtime, and a client's connections belong to one runtime.
    static CLIENT: Client = Client::builder().no_proxy().build().unwrap();
}

impl Call {
    pub fn new(method: &str, url: &str) -> Self {
        let request = CLIENT.with(|client| client.request(method.parse().unwrap(), url));
        Self { request, token: Some(token("a-service", EVERY_PERMISSION)) }
    }

    pub fn bearer(self, token: Option<String>) -> Self {
        Self { token, ..self }
    }

    /// As this user, who has every permission.
    pub fn by(self, user: impl ToString) -> Self {
        self.bearer(Some(token(user, EVERY_PERMISSION)))
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { request: self.request.header(name, value), ..self }
    }

    pub fn json(self, body: Value) -> Self {
        self.body(body.to_string())
    }

    pub fn body(self, body: impl Into<reqwest::Body>) -> Self {
        Self { request: self.request.body(body), ..self }
            .header("content-type", "application/json; charset=utf-8")
    }

    /// `None` if the connection failed.
    pub async fn attempt(self) -> Option<Answer> {
        let request = self.token.iter().fold(self.request, RequestBuilder::bearer_auth);
        let response = request.send().await.ok()?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Some(Answer { status, headers, text: response.text().await.ok()? })
    }
}

impl IntoFuture for Call {
    type Output = Answer;
    type IntoFuture = Pin<Box<dyn Future<Output = Answer>>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.attempt().await.expect("the connection failed") })
    }
}

impl Answer {
    /// The body of an answer that must have this status.
    #[track_caller]
    pub fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        if self.text.is_empty() { Value::Null } else { serde_json::from_str(&self.text).unwrap() }
    }

    /// Asserts a problem document whose detail holds `words`.
    #[track_caller]
    pub fn is_problem(&self, status: u16, code: &str, words: &str) {
        let problem = self.is(status);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!((&problem["status"], &problem["code"]), (&json!(status), &json!(code)), "{problem}");
        assert!(problem["detail"].as_str().unwrap().contains(words), "{problem}");
    }
}
