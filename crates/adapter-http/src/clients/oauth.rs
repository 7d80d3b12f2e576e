//! Gets this service's own tokens, with OAuth's client credentials grant.

use std::time::Duration;

use async_trait::async_trait;
use kernel::{Fault, explain};
use messaging::access_token::{AccessToken, TokenSource};
use oauth2::basic::BasicClient;
use oauth2::{ClientId, ClientSecret, HttpRequest, HttpResponse, Scope, TokenResponse, TokenUrl};
use reqwest::{Client, Url};
use secrecy::{ExposeSecret, SecretString};
use time::OffsetDateTime;
use tokio::sync::Mutex;

use super::{BoxError, http_client, read_body};

const TIMEOUT: Duration = Duration::from_secs(3);
/// For a token whose provider does not say when it expires.
const ASSUMED_LIFETIME: Duration = Duration::from_mins(5);
const MAX_LIFETIME: Duration = Duration::from_hours(24);
/// After a failure, the provider is not asked again for this long.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub struct ClientCredentials {
    pub token_url: Url,
    pub client_id: String,
    pub client_secret: SecretString,
    pub scope: Option<String>,
}

/// It renews a token after half of its lifetime. While the provider fails, the old one serves until it expires.
pub struct OAuthClient {
    credentials: ClientCredentials,
    http: Client,
    state: Mutex<State>,
}

struct State {
    token: Option<AccessToken>,
    renew_at: OffsetDateTime,
    last_error: String,
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct TransportError(#[from] BoxError);

impl OAuthClient {
    pub fn new(credentials: ClientCredentials) -> reqwest::Result<Self> {
        let state = State { token: None, renew_at: OffsetDateTime::UNIX_EPOCH, last_error: String::new() };
        Ok(Self { credentials, http: http_client()?, state: state.into() })
    }

    /// Returns the token and its lifetime.
    async fn fetch(&self) -> Result<(SecretString, Duration), String> {
        let ClientCredentials { token_url, client_id, client_secret, scope } = &self.credentials;
        let client = BasicClient::new(ClientId::new(client_id.clone()))
            .set_client_secret(ClientSecret::new(client_secret.expose_secret().into()))
            .set_token_uri(TokenUrl::from_url(token_url.clone()));
        let send = |request| {
            let http = self.http.clone();
            async move { send(http, request).await.map_err(TransportError) }
        };

        let request = client.exchange_client_credentials().add_scopes(scope.clone().map(Scope::new));
        let response = request.request_async(&send).await.map_err(|error| explain(&error))?;
        let lifetime = response.expires_in().unwrap_or(ASSUMED_LIFETIME).min(MAX_LIFETIME);
        Ok((response.access_token().secret().as_str().into(), lifetime))
    }
}

async fn send(http: Client, request: HttpRequest) -> Result<HttpResponse, BoxError> {
    let mut request = reqwest::Request::try_from(request)?;
    *request.timeout_mut() = Some(TIMEOUT);
    let response = http.execute(request).await.map_err(reqwest::Error::without_url)?;

    let mut answer = HttpResponse::default();
    *answer.status_mut() = response.status();
    *answer.body_mut() = read_body(response).await?;
    Ok(answer)
}

#[async_trait]
impl TokenSource for OAuthClient {
    async fn token(&self) -> Result<AccessToken, Fault> {
        let mut state = self.state.lock().await;
        let asked_at = OffsetDateTime::now_utc();
        if state.renew_at <= asked_at {
            match self.fetch().await {
                Ok((secret, lifetime)) => {
                    state.token = Some(AccessToken { secret, expires_at: asked_at + lifetime });
                    state.renew_at = asked_at + lifetime / 2;
                }
                Err(error) => {
                    tracing::warn!(error, "PIN_OAUTH_TOKEN_URL gave no token");
                    state.renew_at = OffsetDateTime::now_utc() + RETRY_PAUSE;
                    state.last_error = error;
                }
            }
        }

        let token = state.token.clone().filter(|token| token.expires_at > OffsetDateTime::now_utc());
        token.ok_or_else(|| Fault::unavailable("PIN_OAUTH_TOKEN_URL", state.last_error.clone()))
    }
}
