//! An identity provider: signing keys, and a server that publishes them.

use std::sync::{Arc, Mutex, MutexGuard};

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use openssl::ec::{EcGroup, EcKey};
use openssl::nid::Nid;
use openssl::pkey::PKey;
use openssl::rsa::Rsa;
use poem::http::StatusCode;
use poem::{IntoResponse, endpoint};
use serde_json::{Value, json};
use time::OffsetDateTime;
use uuid::Uuid;

use crate::http::EVERY_PERMISSION;
use crate::{Deployment, web};

pub struct Key {
    pub header: Header,
    private: EncodingKey,
}

impl Key {
    pub fn rsa() -> Self {
        Self::new(
            Algorithm::RS256,
            EncodingKey::from_rsa_der(&Rsa::generate(2048).unwrap().private_key_to_der().unwrap()),
        )
    }

    pub fn elliptic() -> Self {
        let key = EcKey::generate(&EcGroup::from_curve_name(Nid::X9_62_PRIME256V1).unwrap()).unwrap();
        let der = PKey::from_ec_key(key).unwrap().private_key_to_pkcs8().unwrap();
        Self::new(Algorithm::ES256, EncodingKey::from_ec_der(&der))
    }

    fn new(algorithm: Algorithm, private: EncodingKey) -> Self {
        let mut header = Header::new(algorithm);
        header.kid = Some(Uuid::new_v4().to_string());
        Self { header, private }
    }

    pub fn public(&self) -> Value {
        let mut jwk = Jwk::from_encoding_key(&self.private, self.header.alg).unwrap();
        jwk.common.key_id = self.header.kid.clone();
        json!(jwk)
    }

    /// A user's token with every permission.
    pub fn token(&self, audience: &str) -> Option<String> {
        let exp = OffsetDateTime::now_utc().unix_timestamp() + 3600;
        let claims = json!({"sub": Uuid::max(), "scope": EVERY_PERMISSION, "iss": "provider", "aud": audience, "exp": exp});
        jsonwebtoken::encode(&self.header, &claims, &self.private).ok()
    }
}

#[derive(Default)]
pub struct Published {
    /// `None` while the server is failing.
    pub keys: Option<Vec<Value>>,
    pub fetches: usize,
}

pub struct Provider(Arc<Mutex<Published>>);

impl Provider {
    /// Starts it, and has the deployment trust it for the audience `pin`.
    pub async fn of(deployment: &mut Deployment) -> Self {
        let provider = Self(Arc::default());
        let published = provider.0.clone();
        let origin = web::serve(endpoint::make_sync(move |_| {
            let mut published = published.lock().unwrap();
            published.fetches += 1;
            let document =
                published.keys.as_ref().map(|keys| json!({"keys": keys}).to_string().into_response());
            document.unwrap_or_else(|| StatusCode::BAD_GATEWAY.into_response())
        }));
        deployment.unset("PIN_JWT_SECRET");
        for (name, value) in
            [("PIN_JWKS_URL", &*origin.await), ("PIN_JWT_ISSUER", "provider"), ("PIN_JWT_AUDIENCE", "pin")]
        {
            deployment.set(name, value);
        }
        provider
    }

    pub fn published(&self) -> MutexGuard<'_, Published> {
        self.0.lock().unwrap()
    }
}
