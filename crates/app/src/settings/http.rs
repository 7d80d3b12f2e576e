use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use adapter_cli::settings::positive;
use adapter_http::{FavoritesClient, FavoritesLogin, Origin, RateLimiter};
use anyhow::Result;
use clap::{Args, value_parser};
use domain_selections::Favorites;
use messaging::access_token::TokenSource;
use secrecy::{ExposeSecret, SecretString};

use super::oauth::given;
use super::parse_url;

#[derive(Args)]
#[command(next_help_heading = "HTTP")]
pub(crate) struct HttpSettings {
    /// The address on which the API listens
    #[arg(long, env = "PIN_LISTEN", default_value = "127.0.0.1:8080", value_name = "IP:PORT")]
    pub(crate) listen: SocketAddr,
    /// The address for health checks and metrics. These routes need no token
    #[arg(long, env = "PIN_ADMIN_LISTEN", default_value = "127.0.0.1:9464", value_name = "IP:PORT")]
    pub(crate) admin_listen: SocketAddr,
    /// The origins whose pages may call the API, separated by commas
    #[arg(
        long,
        env = "PIN_CORS_ORIGINS",
        value_name = "LIST",
        value_parser = super::parse_list::<Origin>,
        default_value = "",
        hide_default_value = true
    )]
    // With a plain `Vec`, clap would expect many values. The full path makes it parse the list as one
    // value, which may be empty.
    pub(crate) cors_origins: std::vec::Vec<Origin>,
    /// The maximum size of a request body
    #[arg(
        long,
        env = "PIN_MAX_BODY_BYTES",
        default_value_t = 1 << 20,
        value_name = "BYTES",
        value_parser = value_parser!(u32).range(1024..)
    )]
    pub(crate) max_body_bytes: u32,
    /// The time after which a connection without a complete request is closed. Keep it above the time for
    /// which your load balancer keeps idle connections
    #[arg(
        long,
        env = "PIN_HTTP_IDLE_SECONDS",
        default_value_t = 75,
        value_name = "SECONDS",
        value_parser = positive()
    )]
    http_idle_seconds: u32,
    /// How many writes per second one caller may make on one instance
    #[arg(long, env = "PIN_WRITES_PER_SECOND", default_value = "50", value_name = "N")]
    writes_per_second: NonZeroU32,
    /// How many writes one caller may make in a burst
    #[arg(long, env = "PIN_WRITES_BURST", default_value = "200", value_name = "N")]
    writes_burst: NonZeroU32,
    /// The URL of the favourites service. Without it, selections cannot be created from favourites
    #[arg(long, env = "PIN_FAVORITES_URL", hide_env_values = true, value_name = "URL")]
    favorites_url: Option<SecretString>,
    /// A fixed bearer token for the favourites service. Without it, tokens come from PIN_OAUTH_TOKEN_URL
    #[arg(long, env = "PIN_FAVORITES_TOKEN", hide_env_values = true, value_name = "TOKEN")]
    favorites_token: Option<SecretString>,
    /// The time limit for fetching all pages of a user's favourites
    #[arg(
        long,
        env = "PIN_FAVORITES_TIMEOUT_SECONDS",
        default_value_t = 4,
        value_name = "SECONDS",
        value_parser = value_parser!(u16).range(1..)
    )]
    favorites_timeout_seconds: u16,
}

impl HttpSettings {
    pub(crate) fn idle_timeout(&self) -> Duration {
        Duration::from_secs(self.http_idle_seconds.into())
    }

    pub(crate) fn rate_limit(&self) -> RateLimiter {
        RateLimiter::new(self.writes_per_second, self.writes_burst)
    }

    pub(crate) fn favorites(
        &self,
        tokens: Option<Arc<dyn TokenSource>>,
    ) -> Result<Option<Arc<dyn Favorites>>> {
        let Some(base_url) = parse_url("PIN_FAVORITES_URL", self.favorites_url.as_ref())? else {
            return Ok(None);
        };
        let time_limit = Duration::from_secs(self.favorites_timeout_seconds.into());
        let fixed_token = given(self.favorites_token.as_ref().map(ExposeSecret::expose_secret));
        let login = fixed_token
            .map(|token| FavoritesLogin::Fixed(token.into()))
            .or(tokens.map(FavoritesLogin::Renewed));
        Ok(Some(Arc::new(FavoritesClient::new(&base_url, login, time_limit)?)))
    }
}
