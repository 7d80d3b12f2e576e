use std::sync::Arc;

use adapter_cli::exit::usage_error;
use adapter_cli::settings::OAuthSettings;
use adapter_http::{ClientCredentials, OAuthClient};
use anyhow::Result;
use messaging::access_token::TokenSource;
use secrecy::ExposeSecret;

use super::parse_url;

/// It is `None` without a token endpoint. `own_scope` wins over `PIN_OAUTH_SCOPE`.
pub(crate) fn token_source(
    settings: &OAuthSettings,
    own_scope: Option<&str>,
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

    let scope = given(own_scope).or(given(settings.oauth_scope.as_deref()));
    let credentials = ClientCredentials { token_url, client_id, client_secret: secret.into(), scope };
    Ok(Some(Arc::new(OAuthClient::new(credentials)?)))
}

/// A value from a file or a Kubernetes secret often ends in a line break.
pub(super) fn given(value: Option<&str>) -> Option<String> {
    value.map(str::trim).filter(|value| !value.is_empty()).map(Into::into)
}
