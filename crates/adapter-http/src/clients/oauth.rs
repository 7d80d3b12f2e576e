//! Gets this service's own tokens, with OAuth's client credentials grant.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::{Fault, explain};
use messaging::access_token::{AccessToken, TokenSource};
use oauth2::basic::BasicClient;
use oauth2::{ClientId, ClientSecret, HttpRequest, HttpResponse, Scope, TokenResponse, TokenUrl};
use reqwest::{Client, Url};
use secrecy::{ExposeSecret, SecretString};
use time::OffsetDateTime;
use tokio::sync::{Mutex, watch};

use super::{BoxError, http_client, read_body};

const TIMEOUT: Duration = Duration::from_secs(3);
/// For a token whose provider does not say when it expires.
const ASSUMED_LIFETIME: Duration = Duration::from_mins(5);
const MAX_LIFETIME: Duration = Duration::from_hours(24);
/// A caller who could use the old token waits this long for the new one.
const PATIENCE: Duration = Duration::from_millis(500);
/// After a failure, the provider is not asked again for this long.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub struct ClientCredentials {
    pub token_url: Url,
    pub client_id: String,
    pub client_secret: SecretString,
    pub scope: Option<String>,
    pub audience: Option<String>,
}

/// It renews a token after half of its lifetime. While the provider fails, the old one serves until it expires.
#[derive(Clone)]
pub struct OAuthClient {
    credentials: Arc<ClientCredentials>,
    http: Client,
    token: watch::Sender<Option<AccessToken>>,
    /// It is locked during a request to the provider.
    renewal: Arc<Mutex<Renewal>>,
}

struct Renewal {
    renew_at: OffsetDateTime,
    last_error: String,
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct TransportError(#[from] BoxError);

impl OAuthClient {
    pub fn new(credentials: ClientCredentials) -> reqwest::Result<Self> {
        let renewal = Renewal { renew_at: OffsetDateTime::UNIX_EPOCH, last_error: String::new() };
        Ok(Self {
            credentials: credentials.into(),
            http: http_client()?,
            token: watch::Sender::default(),
            renewal: Arc::new(renewal.into()),
        })
    }

    fn valid_token(&self) -> Option<AccessToken> {
        self.token.borrow().clone().filter(|token| token.expires_at > OffsetDateTime::now_utc())
    }

    async fn renew_if_due(&self, renewal: &mut Renewal) {
        let asked_at = OffsetDateTime::now_utc();
        if asked_at < renewal.renew_at {
            return;
        }
        match self.fetch().await {
            Ok((secret, lifetime)) => {
                self.token.send_replace(Some(AccessToken { secret, expires_at: asked_at + lifetime }));
                renewal.renew_at = asked_at + lifetime / 2;
            }
            Err(error) => {
                tracing::warn!(error, "PIN_OAUTH_TOKEN_URL gave no token");
                *renewal = Renewal { renew_at: OffsetDateTime::now_utc() + RETRY_PAUSE, last_error: error };
            }
        }
    }

    /// Returns the token and its lifetime.
    async fn fetch(&self) -> Result<(SecretString, Duration), String> {
        let ClientCredentials { token_url, client_id, client_secret, scope, audience } = &*self.credentials;
        let client = BasicClient::new(ClientId::new(client_id.clone()))
            .set_client_secret(ClientSecret::new(client_secret.expose_secret().into()))
            .set_token_uri(TokenUrl::from_url(token_url.clone()));
        let send = |request| {
            let http = self.http.clone();
            async move { send(http, request).await.map_err(TransportError) }
        };

        let mut request = client.exchange_client_credentials().add_scopes(scope.clone().map(Scope::new));
        if let Some(audience) = audience {
            request = request.add_extra_param("audience", audience);
        }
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
        if let Some(old_token) = self.valid_token() {
            if let Ok(mut renewal) = self.renewal.clone().try_lock_owned() {
                let client = self.clone();
                let renewing = tokio::spawn(async move { client.renew_if_due(&mut renewal).await });
                _ = tokio::time::timeout(PATIENCE, renewing).await;
            }
            return Ok(self.valid_token().unwrap_or(old_token));
        }

        let mut renewal = self.renewal.lock().await;
        self.renew_if_due(&mut renewal).await;
        self.valid_token()
            .ok_or_else(|| Fault::unavailable("PIN_OAUTH_TOKEN_URL", renewal.last_error.clone()))
    }
}
