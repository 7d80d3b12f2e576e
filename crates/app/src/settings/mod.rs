//! The settings of `serve` and `demo`. Those that the commands need too are in `adapter_cli::settings`.

mod http;
mod oauth;
mod tokens;
mod tracking;

use adapter_cli::exit::usage_error;
use adapter_cli::settings::{PopularitySettings, ViewSettings};
use adapter_http::Url;
use anyhow::Result;
use clap::{Args, value_parser};
use domain_feeds::LeadExpiry;
use secrecy::{ExposeSecret, SecretString};
use telemetry::traces::TraceExporter;
use usecases::roles::parse_disabled_roles;
use usecases::settings::{DISABLED_ROLES, Settings};

use self::http::HttpSettings;
pub(crate) use self::oauth::{Recipient, token_source};
pub(crate) use self::tokens::{KeySettings, TokenSettings};
use self::tracking::TrackingSettings;

#[derive(Args)]
pub(crate) struct ServiceSettings {
    /// The roles that the whole installation does without, separated by commas. The default is the stored list, or
    /// else none
    #[arg(long, env = "PIN_DISABLED_ROLES", value_name = "LIST", value_parser = parse_disabled_roles, help_heading = None)]
    disabled_roles: Option<String>,
    #[command(flatten)]
    pub(crate) http: HttpSettings,
    #[command(flatten)]
    pub(crate) tokens: TokenSettings,
    #[command(flatten)]
    views: ViewSettings,
    #[command(flatten)]
    pub(crate) tracking: TrackingSettings,
    #[command(flatten)]
    pub(crate) popularity: PopularitySettings,
    /// A lead expires after this long without activity
    #[arg(
        long,
        env = "PIN_LEAD_EXPIRY_DAYS",
        value_name = "DAYS",
        default_value_t = 30,
        value_parser = value_parser!(u16).range(1..),
        help_heading = "Leads"
    )]
    lead_expiry_days: u16,
    /// The URL of a collector that accepts OTLP over HTTP, such as http://localhost:4318
    #[arg(
        long,
        env = "PIN_OTLP_ENDPOINT",
        hide_env_values = true,
        value_name = "URL",
        help_heading = "Traces"
    )]
    otlp_endpoint: Option<SecretString>,
}

impl ServiceSettings {
    /// Those of the settings that are kept in the database.
    pub(crate) fn given(&self) -> Settings {
        self.views.given().over(self.tracking.given()).with(DISABLED_ROLES, self.disabled_roles.as_ref())
    }

    pub(crate) fn lead_expiry(&self) -> LeadExpiry {
        LeadExpiry(time::Duration::days(self.lead_expiry_days.into()))
    }

    pub(crate) fn start_traces(&self) -> Result<Option<TraceExporter>> {
        let url = parse_url("PIN_OTLP_ENDPOINT", self.otlp_endpoint.as_ref())?;
        Ok(telemetry::traces::start(url.as_ref().map(Url::as_str))?)
    }
}

/// An empty value counts as not set. A URL may contain a password, so the error does not quote it.
fn parse_url(setting: &str, value: Option<&SecretString>) -> Result<Option<Url>> {
    let text = value.map_or("", ExposeSecret::expose_secret);
    match text.parse::<Url>() {
        _ if text.is_empty() => Ok(None),
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Some(url)),
        _ => Err(usage_error(setting, "expected a URL that begins with http:// or https://")),
    }
}

/// The list may be empty, and may have spaces around its commas.
fn parse_list<T: std::str::FromStr>(list: &str) -> Result<Vec<T>, T::Err> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::parse).collect()
}
