use std::time::Duration;

use adapter_cli::settings::positive;
use adapter_http::{ClaimName, ClaimSettings, JwtSecret, KeySet, TokenVerifier};
use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use secrecy::{ExposeSecret, SecretString};

use super::parse_url;
use adapter_cli::exit::usage_error;

#[derive(Args)]
#[command(next_help_heading = "Tokens")]
pub(crate) struct TokenSettings {
    /// A key of 32 bytes or more for HS256 tokens
    #[arg(long, env = "PIN_JWT_SECRET", hide_env_values = true, value_name = "SECRET")]
    pub(crate) jwt_secret: Option<SecretString>,
    /// The issuer (`iss`) that a token must have
    #[arg(long, env = "PIN_JWT_ISSUER", value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    jwt_issuer: Option<String>,
    /// The audience (`aud`) that a token must have
    #[arg(long, env = "PIN_JWT_AUDIENCE", value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    jwt_audience: Option<String>,
    /// The claims that grant permissions, separated by commas. One that begins with / is a JSON Pointer
    #[arg(
        long,
        env = "PIN_JWT_PERMISSION_CLAIMS",
        default_value = "permissions,scope",
        value_delimiter = ',',
        value_name = "LIST",
        value_parser = |text: &str| parse_claim("PIN_JWT_PERMISSION_CLAIMS", text)
    )]
    jwt_permission_claims: Vec<ClaimName>,
    /// The claim that holds the user's UUID. If it begins with /, it is a JSON Pointer
    #[arg(
        long,
        env = "PIN_JWT_USER_CLAIM",
        default_value = "sub",
        value_name = "CLAIM",
        value_parser = |text: &str| parse_claim("PIN_JWT_USER_CLAIM", text)
    )]
    jwt_user_claim: ClaimName,
}

fn parse_claim(setting: &str, text: &str) -> Result<ClaimName, String> {
    text.parse().map_err(|problem| format!("{setting}: {problem}"))
}

#[derive(Args)]
#[command(next_help_heading = "Tokens")]
pub(crate) struct KeySettings {
    /// The URL at which the identity provider publishes its keys, for RS256 and ES256 tokens
    #[arg(long, env = "PIN_JWKS_URL", hide_env_values = true, value_name = "URL")]
    jwks_url: Option<SecretString>,
    /// How often the keys are fetched again. A key that the provider has removed is trusted until then
    #[arg(
        long,
        env = "PIN_JWKS_REFRESH_SECONDS",
        default_value_t = 300,
        value_name = "SECONDS",
        value_parser = positive()
    )]
    jwks_refresh_seconds: u32,
}

impl KeySettings {
    pub(crate) fn verifier(&self, tokens: &TokenSettings) -> Result<TokenVerifier> {
        const EITHER: &str = "PIN_JWKS_URL or PIN_JWT_SECRET";
        let claims = tokens.claims();
        let jwks_url = parse_url("PIN_JWKS_URL", self.jwks_url.as_ref())?;
        let secret = tokens.jwt_secret.as_ref().filter(|secret| !secret.expose_secret().is_empty());
        match (jwks_url, secret) {
            (None, None) => Err(usage_error(EITHER, "role api needs one of them")),
            (Some(_), Some(_)) => Err(usage_error(EITHER, "set only one of them")),
            (None, Some(_)) => Ok(TokenVerifier::with_secret(tokens.secret()?, claims)),
            // A provider signs tokens for other services with the same keys, so the signature is not enough.
            (Some(_), None) if claims.issuer.is_none() || claims.audience.is_none() => {
                Err(usage_error("PIN_JWKS_URL", "it needs PIN_JWT_ISSUER and PIN_JWT_AUDIENCE"))
            }
            (Some(url), None) => {
                let refresh_interval = Duration::from_secs(self.jwks_refresh_seconds.into());
                let keys = KeySet::new(url, refresh_interval)?;
                Ok(TokenVerifier::with_key_set(keys, claims))
            }
        }
    }
}

impl TokenSettings {
    pub(crate) fn secret(&self) -> Result<JwtSecret> {
        let Some(secret) = &self.jwt_secret else {
            return Err(usage_error("PIN_JWT_SECRET", "it is not set"));
        };
        JwtSecret::new(secret).map_err(|problem| usage_error("PIN_JWT_SECRET", problem))
    }

    pub(crate) fn claims(&self) -> ClaimSettings {
        ClaimSettings {
            issuer: self.jwt_issuer.clone(),
            audience: self.jwt_audience.clone(),
            permission_claims: self.jwt_permission_claims.clone(),
            user_claim: self.jwt_user_claim.clone(),
        }
    }
}
