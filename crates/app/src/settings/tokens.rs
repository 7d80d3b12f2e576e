use adapter_http::{Audience, Secret};
use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use secrecy::SecretString;

use crate::exit::misuse;

#[derive(Args)]
#[command(next_help_heading = "Tokens")]
pub(crate) struct TokenSettings {
    /// A key of 32 bytes or more for HS256 tokens
    #[arg(long, env = "PIN_JWT_SECRET", hide_env_values = true, value_name = "SECRET")]
    pub(crate) jwt_secret: Option<SecretString>,
    /// The `iss` that a token must carry
    #[arg(long, env = "PIN_JWT_ISSUER", value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    jwt_issuer: Option<String>,
    /// The `aud` that a token must carry
    #[arg(long, env = "PIN_JWT_AUDIENCE", value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    jwt_audience: Option<String>,
}

impl TokenSettings {
    pub(crate) fn secret(&self) -> Result<Secret> {
        let secret = self.jwt_secret.as_ref().ok_or_else(|| "it is not set".to_owned());
        secret.and_then(Secret::new).map_err(|problem| misuse("PIN_JWT_SECRET", problem))
    }

    pub(crate) fn audience(&self) -> Audience {
        Audience { issuer: self.jwt_issuer.clone(), audience: self.jwt_audience.clone() }
    }
}
