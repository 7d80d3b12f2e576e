use std::sync::Arc;

use adapter_cli::exit::usage_error;
use adapter_cli::settings::OAuthSettings;
use adapter_http::{ClientCredentials, OAuthClient};
use anyhow::Result;
use messaging::access_token::TokenSource;
use secrecy::ExposeSecret;

use super::parse_url;

/// The service to which we show a token.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recipient {
    Kafka,
    Favorites,
}

/// It is `None` without a token endpoint.
pub(crate) fn token_source(
    settings: &OAuthSettings,
    recipient: Recipient,
) -> Result<Option<Arc<dyn TokenSource>>> {
    let Some(token_url) = parse_url("PIN_OAUTH_TOKEN_URL", settings.oauth_token_url.as_ref())? else {
        return Ok(None);
    };
    let secret = settings.oauth_client_secret.as_ref().map(ExposeSecret::expose_secret);
    let (Some(client_id), Some(secret)) = (given(settings.oauth_client_id.as_deref()), given(secret)) else {
        return Err(usage_error(
            "PIN_OAUTH_TOKEN_URL",
            "it needs PIN_OAUTH_CLIENT_ID and PIN_OAUTH_CLIENT_SECRET",
        ));
    };

    let choose = |for_kafka: &Option<String>, for_all: &Option<String>| {
        given(for_kafka.as_deref()).filter(|_| recipient == Recipient::Kafka).or(given(for_all.as_deref()))
    };
    let scope = choose(&settings.oauth_kafka_scope, &settings.oauth_scope);
    let audience = choose(&settings.oauth_kafka_audience, &settings.oauth_audience);
    let credentials =
        ClientCredentials { token_url, client_id, client_secret: secret.into(), scope, audience };
    Ok(Some(Arc::new(OAuthClient::new(credentials)?)))
}

/// A value from a file or a Kubernetes secret often ends in a line break.
pub(super) fn given(value: Option<&str>) -> Option<String> {
    value.map(str::trim).filter(|value| !value.is_empty()).map(Into::into)
}
