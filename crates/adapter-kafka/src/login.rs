//! Gives librdkafka the tokens for the SASL mechanism `OAUTHBEARER`.
//!
//! librdkafka asks for a token through the client's queue. That serves the clients that are polled all the time. Any
//! other one gets its token before each call, with [`Login::renew`].

use std::error::Error;
use std::sync::{Arc, mpsc};

use kernel::{Fault, explain};
use messaging::access_token::TokenSource;
use rdkafka::client::{Client, ClientContext, OAuthToken};
use secrecy::ExposeSecret;
use tokio::runtime::Handle;

use crate::{ffi, unavailable};

/// The default is for the other mechanisms, and does nothing.
#[derive(Clone, Default)]
pub(crate) struct Login(Option<(Arc<dyn TokenSource>, Handle)>);

impl Login {
    pub(crate) fn with(source: Arc<dyn TokenSource>) -> Self {
        Self(Some((source, Handle::current())))
    }

    /// This call blocks.
    pub(crate) fn renew(&self, client: &Client<impl ClientContext>) -> Result<(), Fault> {
        match self.fetch()? {
            Some(token) => ffi::set_oauth_token(client, &token).map_err(unavailable),
            None => Ok(()),
        }
    }

    /// For [`ClientContext::generate_oauth_token`].
    pub(crate) fn generate_token(&self) -> Result<OAuthToken, Box<dyn Error>> {
        Ok(self.fetch().map_err(|fault| explain(&fault))?.ok_or("there are no OAuth settings")?)
    }

    /// The caller may be a thread of rdkafka's, outside our runtime.
    fn fetch(&self) -> Result<Option<OAuthToken>, Fault> {
        let Some((source, runtime)) = self.0.clone() else { return Ok(None) };
        let (sender, receiver) = mpsc::channel();
        runtime.spawn(async move { _ = sender.send(source.token().await) });
        let token = tokio::task::block_in_place(|| receiver.recv()).map_err(unavailable)??;

        Ok(Some(OAuthToken {
            token: token.secret.expose_secret().into(),
            // The broker takes the principal from the token.
            principal_name: "pin-engagement".into(),
            lifetime_ms: token.expires_at.unix_timestamp() * 1000,
        }))
    }
}
