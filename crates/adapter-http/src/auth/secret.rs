//! The shared secret that signs and verifies HS256 tokens.

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use time::OffsetDateTime;

use super::ClaimSettings;

const MIN_SECRET_BYTES: usize = 32;

/// A key for HS256.
#[derive(Clone)]
pub struct JwtSecret {
    pub(super) encoding_key: EncodingKey,
    pub(super) decoding_key: DecodingKey,
}

impl JwtSecret {
    pub fn new(secret: &SecretString) -> Result<Self, String> {
        let bytes = secret.expose_secret().as_bytes();
        if bytes.len() < MIN_SECRET_BYTES {
            return Err(format!("it has {} bytes and needs {MIN_SECRET_BYTES} or more", bytes.len()));
        }

        let encoding_key = EncodingKey::from_secret(bytes).map_err(|error| error.to_string())?;
        let decoding_key = DecodingKey::from_secret(bytes).map_err(|error| error.to_string())?;
        Ok(Self { encoding_key, decoding_key })
    }

    /// Creates a token for local use, such as in the demo. If `subject` is a UUID, it is a user's token.
    pub fn sign(
        &self,
        subject: &str,
        permissions: &[impl AsRef<str>],
        expires: OffsetDateTime,
        settings: &ClaimSettings,
    ) -> String {
        let permissions: Vec<_> = permissions.iter().map(AsRef::as_ref).collect();
        let mut claims = json!({"sub": subject, "exp": expires.unix_timestamp()});
        if let Some(claim) = settings.permission_claims.first() {
            claim.set_in(&mut claims, json!(permissions));
        }
        if contracts::scalar::id(subject).is_ok() {
            settings.user_claim.set_in(&mut claims, json!(subject));
            // If the user claim is `oid`, the token would otherwise look like an application's.
            claims["idtyp"] = json!("user");
        }
        if let Some(issuer) = &settings.issuer {
            claims["iss"] = json!(issuer);
        }
        if let Some(audience) = &settings.audience {
            claims["aud"] = json!(audience);
        }

        let header = Header::new(Algorithm::HS256);
        jsonwebtoken::encode(&header, &claims, &self.encoding_key).expect("HS256 can sign any JSON")
    }
}
