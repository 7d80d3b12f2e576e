use adapter_cli::settings::positive;
use adapter_http::{AddressRange, HeaderName, TrustedProxies};
use clap::builder::BoolishValueParser;
use clap::{Args, value_parser};
use usecases::settings::{self, Settings};

use super::parse_list;

#[derive(Args)]
#[command(next_help_heading = "Tracking")]
pub(crate) struct TrackingSettings {
    /// A view is ended after this long without a heartbeat. The default is the stored value, or else 120
    #[arg(long, env = "PIN_VIEW_IDLE_SECONDS", value_name = "SECONDS", value_parser = positive())]
    view_idle_seconds: Option<u32>,
    /// The maximum time that the gap between two heartbeats adds to a view's duration. The default is the stored
    /// value, or else 30
    #[arg(long, env = "PIN_VIEW_MAX_GAP_SECONDS", value_name = "SECONDS", value_parser = positive())]
    view_max_gap_seconds: Option<u32>,
    /// How long raw views and the uses of links are kept. The default is the stored value, or else 12
    #[arg(
        long,
        env = "PIN_VIEW_RETENTION_MONTHS",
        value_name = "MONTHS",
        value_parser = value_parser!(u16).range(1..=1200)
    )]
    view_retention_months: Option<u16>,
    /// Allow visitors without a token to open views
    #[arg(long, env = "PIN_ANONYMOUS_VIEWS", value_parser = BoolishValueParser::new())]
    pub(crate) anonymous_views: bool,
    /// The addresses and ranges of your proxies and CDN, separated by commas. Private ones are always trusted
    #[arg(long, env = "PIN_TRUSTED_PROXIES", value_name = "LIST", value_parser = parse_list::<AddressRange>)]
    trusted_proxies: Option<std::vec::Vec<AddressRange>>,
    /// The header in which your proxy writes the client's address, if that is not X-Forwarded-For
    #[arg(long, env = "PIN_TRUSTED_PROXY_HEADER", value_name = "NAME", value_parser = parse_proxy_header)]
    trusted_proxy_header: Option<HeaderName>,
}

fn parse_proxy_header(name: &str) -> Result<HeaderName, &'static str> {
    match name.parse::<HeaderName>() {
        // The standard header `Forwarded` holds `for=...` pairs, not plain addresses.
        Ok(name) if name != "forwarded" => Ok(name),
        _ => Err(
            "expected the name of a header that holds plain addresses, such as X-Forwarded-For or X-Real-IP",
        ),
    }
}

impl TrackingSettings {
    pub(super) fn given(&self) -> Settings {
        Settings::default()
            .with(settings::MAX_IDLE, self.view_idle_seconds)
            .with(settings::MAX_GAP, self.view_max_gap_seconds)
            .with(settings::RETENTION_MONTHS, self.view_retention_months)
    }

    pub(crate) fn proxies(&self) -> TrustedProxies {
        TrustedProxies {
            ranges: self.trusted_proxies.clone().unwrap_or_default(),
            header: self.trusted_proxy_header.clone(),
        }
    }
}
