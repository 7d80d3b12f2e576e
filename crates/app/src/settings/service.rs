use std::net::SocketAddr;

use clap::{Args, value_parser};
use domain_views::Limits;
use time::Duration;

use super::TokenSettings;

/// What `serve` and `demo` share.
#[derive(Args)]
#[command(next_help_heading = "HTTP")]
pub(crate) struct ServiceSettings {
    /// Where the API listens
    #[arg(long, env = "PIN_LISTEN", default_value = "127.0.0.1:8080", value_name = "IP:PORT")]
    pub(crate) listen: SocketAddr,
    /// Where health and metrics listen. They take no token
    #[arg(long, env = "PIN_ADMIN_LISTEN", default_value = "127.0.0.1:9464", value_name = "IP:PORT")]
    pub(crate) admin_listen: SocketAddr,
    #[command(flatten)]
    pub(crate) tokens: TokenSettings,
    #[command(flatten)]
    pub(crate) views: ViewSettings,
}

#[derive(Args)]
#[command(next_help_heading = "Views")]
pub(crate) struct ViewSettings {
    /// The longest view that counts. Give every instance and command the same value
    #[arg(long, env = "PIN_VIEW_MAX_DURATION_SECONDS", default_value_t = 86_400, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    view_max_duration_seconds: u32,
}

impl ViewSettings {
    pub(crate) fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.max_duration = Duration::seconds(self.view_max_duration_seconds.into());
        limits
    }
}
