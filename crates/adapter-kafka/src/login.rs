//! Gives librdkafka the tokens for the SASL mechanism `OAUTHBEARER`.
//!
//! rdkafka has a callback for that. But it runs only while a client is polled, and cannot pass SASL extensions.

use std::sync::Arc;
use std::time::Duration;

use kernel::Fault;
use messaging::access_token::TokenSource;
use rdkafka::client::{Client, ClientContext};
use tokio::runtime::Handle;
use tokio::task::block_in_place;

use crate::ffi;

/// How soon a client gets a token that its source has renewed.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

/// The default is for the other mechanisms, and does nothing.
#[derive(Clone, Default)]
pub(crate) struct Login(Option<OAuth>);

#[derive(Clone)]
struct OAuth {
    source: Arc<dyn TokenSource>,
    extensions: Vec<(String, String)>,
    runtime: Handle,
}

impl Login {
    pub(crate) fn with(source: Arc<dyn TokenSource>, extensions: Vec<(String, String)>) -> Self {
        Self(Some(OAuth { source, extensions, runtime: Handle::current() }))
    }

    /// Gives the client of `owner` the current token for as long as it lives. It does not connect without one.
    pub(crate) fn keep_signed_in<Owner: Send + Sync + 'static, Context: ClientContext + 'static>(
        &self,
        owner: Owner,
        client_of: fn(&Owner) -> &Client<Context>,
    ) -> Arc<Owner> {
        let owner = Arc::new(owner);
        let Some(OAuth { source, extensions, runtime }) = self.0.clone() else { return owner };
        let weak_owner = Arc::downgrade(&owner);
        runtime.spawn(async move {
            loop {
                let token = source.token().await;
                let Some(owner) = weak_owner.upgrade() else { return };
                if let Ok(token) = token
                    && ffi::set_oauth_token(client_of(&owner), &token, &extensions).is_err()
                {
                    // librdkafka's own message may quote the token.
                    let error = "it has expired or is malformed";
                    tracing::warn!(error, "librdkafka refuses the token of PIN_OAUTH_TOKEN_URL");
                }
                if let Some(last_owner) = Arc::into_inner(owner) {
                    // Dropping a client blocks.
                    block_in_place(|| drop(last_owner));
                }
                tokio::time::sleep(RENEWAL_INTERVAL).await;
            }
        });
        owner
    }

    /// Says why there is no token. A client without one only times out. This call blocks.
    pub(crate) fn check(&self) -> Result<(), Fault> {
        let Some(OAuth { source, runtime, .. }) = &self.0 else { return Ok(()) };
        block_in_place(|| runtime.block_on(source.token())).map(drop)
    }
}
