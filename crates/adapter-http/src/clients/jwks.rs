//! The identity provider's public keys, kept up to date as it rotates them.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use jsonwebtoken::jwk::{AlgorithmParameters, Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey};
use kernel::{Fault, explain};
use reqwest::{Client, Url};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Failure, client, fetch};

const TIME_LIMIT: Duration = Duration::from_secs(3);
/// However many tokens name unknown keys, the provider is asked no more often than this.
const BETWEEN_FETCHES: Duration = Duration::from_secs(1);

pub(crate) struct Key {
    id: Option<String>,
    algorithm: Algorithm,
    pub(crate) public: DecodingKey,
}

pub struct KeySet {
    client: Client,
    url: Url,
    /// A key that the provider withdraws is trusted for about this long.
    refresh: Duration,
    keys: RwLock<Vec<Arc<Key>>>,
    /// Held while fetching, so that one fetch serves everybody who waits.
    last_fetch: Mutex<Option<Fetch>>,
}

struct Fetch {
    ended: Instant,
    failure: Option<String>,
}

#[derive(Deserialize)]
struct Document {
    keys: Vec<Value>,
}

impl KeySet {
    pub fn new(url: Url, refresh: Duration) -> reqwest::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            client: client()?,
            url,
            refresh,
            keys: RwLock::default(),
            last_fetch: None.into(),
        }))
    }

    /// The keys that may have signed a token. The first caller to find them stale waits for new ones.
    pub(crate) async fn candidates(
        self: &Arc<Self>,
        id: Option<&str>,
        algorithm: Algorithm,
    ) -> Vec<Arc<Key>> {
        let is_stale =
            |last: &Option<Fetch>| last.as_ref().is_some_and(|it| it.ended.elapsed() > self.refresh);
        if self.last_fetch.try_lock().is_ok_and(|last| is_stale(&last)) {
            _ = self.renew().await;
        }
        let keys = self.keys.read().unwrap_or_else(PoisonError::into_inner);
        let fits = |key: &&Arc<Key>| key.algorithm == algorithm && (id.is_none() || key.id.as_deref() == id);
        keys.iter().filter(fits).cloned().collect()
    }

    pub(crate) async fn renew(self: &Arc<Self>) -> Result<(), Fault> {
        // In a task of its own, so that a caller who hangs up cannot make the fetch start over.
        let (this, asked) = (self.clone(), Instant::now());
        let failure = tokio::spawn(async move { this.fetch_after(asked).await }).await.ok().flatten();
        failure.map_or(Ok(()), |cause| Err(Fault::unavailable("the key server", cause)))
    }

    /// Makes sure that a fetch has ended since `asked`, and gives its failure. The old keys outlast one.
    async fn fetch_after(&self, asked: Instant) -> Option<String> {
        let mut last = self.last_fetch.lock().await;
        match &*last {
            Some(fetch) if fetch.ended > asked => return fetch.failure.clone(),
            Some(fetch) => tokio::time::sleep_until(fetch.ended + BETWEEN_FETCHES).await,
            None => {}
        }
        let fetched = self
            .download()
            .await
            .map(|keys| *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys);
        let failure = fetched.err().map(|error| explain(&*error));
        if let Some(error) = &failure {
            tracing::warn!(error, "could not fetch the keys from PIN_JWKS_URL");
        }
        last.insert(Fetch { ended: Instant::now(), failure }).failure.clone()
    }

    async fn download(&self) -> Result<Vec<Arc<Key>>, Failure> {
        let document: Document = fetch(self.client.get(self.url.clone()).timeout(TIME_LIMIT)).await?;
        Ok(document.keys.into_iter().filter_map(signing_key).map(Arc::new).collect())
    }
}

/// A set may also hold keys for encryption, and kinds that we do not take.
fn signing_key(json: Value) -> Option<Key> {
    let jwk: Jwk = serde_json::from_value(json).ok()?;
    let algorithm = match (&jwk.algorithm, &jwk.common.public_key_use) {
        (AlgorithmParameters::RSA(_), None | Some(PublicKeyUse::Signature)) => Algorithm::RS256,
        (AlgorithmParameters::EllipticCurve(_), None | Some(PublicKeyUse::Signature)) => Algorithm::ES256,
        _ => return None,
    };
    Some(Key { public: DecodingKey::from_jwk(&jwk).ok()?, id: jwk.common.key_id, algorithm })
}
