//! Verifies bearer tokens.

use std::sync::Arc;

use jsonwebtoken::errors::{Error as JwtError, ErrorKind};
use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation, decode, decode_header};
use serde_json::Value;

use super::claims::Claims;
use super::token_cache::{TokenCache, TokenHash, VerifiedToken};
use super::{ClaimSettings, JwtSecret};
use crate::KeySet;
use crate::problem::{ApiResult, Problem};

const CLOCK_SKEW_SECONDS: u64 = 30;

pub struct TokenVerifier {
    keys: KeySource,
    validation: Validation,
    pub(super) settings: ClaimSettings,
    cache: TokenCache,
}

enum KeySource {
    JwtSecret(DecodingKey),
    KeySet(Arc<KeySet>),
}

impl TokenVerifier {
    pub fn with_secret(secret: JwtSecret, settings: ClaimSettings) -> Self {
        Self::new(KeySource::JwtSecret(secret.decoding_key), settings)
    }

    pub fn with_key_set(keys: Arc<KeySet>, settings: ClaimSettings) -> Self {
        Self::new(KeySource::KeySet(keys), settings)
    }

    fn new(keys: KeySource, settings: ClaimSettings) -> Self {
        Self { keys, validation: validation(&settings), settings, cache: TokenCache::new() }
    }

    pub(crate) async fn verify(&self, token: &str) -> ApiResult<Arc<Claims>> {
        let hash = TokenHash::of(token);
        if let Some(cached) = self.cache.get(&hash)
            && self.is_still_trusted(&cached).await
        {
            return Ok(cached.claims);
        }
        let verified = match &self.keys {
            KeySource::JwtSecret(key) => {
                let decoded = decode(token, key, &self.validation).map_err(invalid_token)?;
                VerifiedToken { claims: self.read_claims(&decoded.claims)?, key: None }
            }
            // This future is large, and every request's future would grow by its size.
            KeySource::KeySet(key_set) => Box::pin(self.verify_with_key_set(token, key_set)).await?,
        };
        self.cache.insert(hash, verified.clone());
        Ok(verified.claims)
    }

    fn read_claims(&self, body: &Value) -> ApiResult<Arc<Claims>> {
        Claims::read(body, &self.settings).map(Arc::new).map_err(Problem::unauthorized)
    }

    async fn is_still_trusted(&self, token: &VerifiedToken) -> bool {
        match (&self.keys, &token.key) {
            (KeySource::KeySet(key_set), Some(key)) => key_set.still_has(key).await,
            _ => true,
        }
    }

    async fn verify_with_key_set(&self, token: &str, key_set: &Arc<KeySet>) -> ApiResult<VerifiedToken> {
        let header = decode_header(token).map_err(invalid_token)?;
        if !matches!(header.alg, Algorithm::RS256 | Algorithm::ES256) {
            return Err(invalid_token(ErrorKind::InvalidAlgorithm.into()));
        }

        if let Some(verified) = self.try_cached_keys(token, &header, key_set).await? {
            return Ok(verified);
        }

        // The issuer may have published a new key since we last fetched its keys.
        key_set.refresh().await?;
        let verified = self.try_cached_keys(token, &header, key_set).await?;
        verified.ok_or_else(|| {
            Problem::unauthorized("the token's signature is from a key that the issuer does not publish")
        })
    }

    /// Returns `None` if none of the cached keys has signed the token.
    async fn try_cached_keys(
        &self,
        token: &str,
        header: &Header,
        key_set: &Arc<KeySet>,
    ) -> ApiResult<Option<VerifiedToken>> {
        let mut validation = self.validation.clone();
        validation.algorithms = vec![header.alg];

        for key in key_set.candidates(header.kid.as_deref(), header.alg).await {
            match decode(token, &key.decoding_key, &validation) {
                Ok(decoded) => {
                    return Ok(Some(VerifiedToken {
                        claims: self.read_claims(&decoded.claims)?,
                        key: Some(key),
                    }));
                }
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => continue,
                Err(error) => return Err(invalid_token(error)),
            }
        }
        Ok(None)
    }
}

fn validation(expected: &ClaimSettings) -> Validation {
    let mut validation = Validation::new(Algorithm::HS256);

    // The leeway accepts a token from an issuer whose clock is ahead of ours. It would also accept a
    // token that has just expired, so the third setting cancels the leeway for `exp`.
    validation.validate_nbf = true;
    validation.leeway = CLOCK_SKEW_SECONDS;
    validation.reject_tokens_expiring_in_less_than = CLOCK_SKEW_SECONDS;

    // The library accepts a token that omits a claim, unless the claim is also marked as required.
    validation.validate_aud = expected.audience.is_some();
    if let Some(issuer) = &expected.issuer {
        validation.set_issuer(&[issuer]);
        validation.required_spec_claims.insert("iss".into());
    }
    if let Some(audience) = &expected.audience {
        validation.set_audience(&[audience]);
        validation.required_spec_claims.insert("aud".into());
    }
    validation
}

fn invalid_token(error: JwtError) -> Problem {
    let detail = match error.kind() {
        ErrorKind::ExpiredSignature => "the token has expired",
        ErrorKind::ImmatureSignature => "the token is not valid yet",
        ErrorKind::InvalidIssuer => "the token has another issuer",
        ErrorKind::InvalidAudience => "the token is for another audience",
        ErrorKind::InvalidSignature => "the token's signature is wrong",
        ErrorKind::InvalidAlgorithm => "the token is signed with an unsupported algorithm",
        ErrorKind::MissingRequiredClaim(claim) => &format!("the token has no {claim}"),
        _ => "the token is not a JWT",
    };
    Problem::unauthorized(detail)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use time::OffsetDateTime;

    use super::*;

    /// Verifies a valid token after `overrides` were applied to its claims. A null removes a claim.
    async fn verify(overrides: Value) -> Result<Arc<Claims>, String> {
        let expires = OffsetDateTime::now_utc().unix_timestamp() + 10;
        let mut claims = json!({"sub": "catalog", "iss": "us", "aud": ["pin", "other"], "exp": expires});
        let fields = claims.as_object_mut().unwrap();
        fields.extend(overrides.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());

        let secret = JwtSecret::new(&"0123456789abcdef0123456789abcdef".into()).unwrap();
        let token = jsonwebtoken::encode(&Header::default(), &claims, &secret.encoding_key).unwrap();

        let expected = ClaimSettings {
            issuer: Some("us".into()),
            audience: Some("pin".into()),
            permission_claims: ["permissions", "scope"].map(|name| name.parse().unwrap()).into(),
            user_claim: "sub".parse().unwrap(),
        };
        let verifier = TokenVerifier::with_secret(secret, expected);
        verifier.verify(&token).await.map_err(|problem| problem.to_string())
    }

    #[tokio::test]
    async fn permissions_are_read_from_both_claims_as_a_string_or_an_array() {
        let cases = [
            json!({"permissions": ["a", "ops.view"]}),
            json!({"permissions": "ops.view"}),
            json!({"scope": "a ops.view"}),
        ];

        for overrides in cases {
            let claims = verify(overrides).await.unwrap();
            assert!(claims.has_permission("ops.view"), "{claims:?}");
            assert!(!claims.has_permission("crm.leads.view"), "{claims:?}");
        }
    }

    #[tokio::test]
    async fn the_error_says_what_is_wrong_with_the_token() {
        let now = OffsetDateTime::now_utc().unix_timestamp();

        for (overrides, expected) in [
            (json!({"exp": now - 2}), "expired"),
            (json!({"exp": 0}), "token"),
            (json!({"exp": null}), "no exp"),
            (json!({"nbf": now + 600}), "not valid yet"),
            (json!({"iss": null}), "no iss"),
            (json!({"iss": "them"}), "another issuer"),
            (json!({"aud": null}), "no aud"),
            (json!({"aud": "other"}), "another audience"),
            (json!({"sub": null}), "sub"),
        ] {
            let detail = verify(overrides).await.unwrap_err();
            assert!(detail.contains(expected), "{detail}");
        }
    }
}
