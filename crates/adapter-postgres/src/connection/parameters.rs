//! Gives the parameters of a URL the meaning that they have in libpq, or refuses them by name.

use std::collections::BTreeMap;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio_postgres::Config;

use super::BadUrl;

/// The driver has no timeouts of its own, so without these it would take hours to notice that the server is gone.
const DEFAULTS: [(&str, &str); 6] = [
    ("application_name", "pin-engagement"),
    ("connect_timeout", "3"),
    ("tcp_user_timeout", "30000"),
    ("keepalives_idle", "10"),
    ("keepalives_interval", "5"),
    ("keepalives_count", "3"),
];

/// The driver reads these as libpq does.
const FOR_THE_DRIVER: [&str; 12] = [
    "application_name",
    "channel_binding",
    "connect_timeout",
    "dbname",
    "hostaddr",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "load_balance_hosts",
    "options",
    "password",
    "sslnegotiation",
];

/// These may only ask for what we do anyway.
const FIXED: [(&str, &[&str], &str); 4] = [
    ("target_session_attrs", &["any", "primary", "read-write"], "the service always looks for the primary"),
    ("client_encoding", &["utf8", "utf-8", "unicode", "auto"], "the service always uses UTF-8"),
    ("gssencmode", &["disable", "prefer"], "the service has no GSSAPI"),
    ("sslsni", &["1"], "the service always sends the server's name"),
];

/// The decoded values by name. Of two with the same name, the later one counts.
pub(super) struct UrlParameters(BTreeMap<String, String>);

impl UrlParameters {
    pub(super) fn parse(query: &str) -> Result<Self, BadUrl> {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut values = BTreeMap::new();
        for parameter in query.split(['?', '&']).filter(|part| !part.is_empty()) {
            let Some((name, value)) = parameter.split_once('=') else {
                return Err(BadUrl("a parameter has no value; percent-encode any & or ? in a value".into()));
            };
            values.insert(decode(name), decode(value));
        }

        // The driver has another name for this one.
        if let Some(count) = values.remove("keepalives_retries") {
            values.entry("keepalives_count".into()).or_insert(count);
        }
        values.retain(|_, value| !value.is_empty());
        for (name, value) in DEFAULTS {
            values.entry(name.into()).or_insert(value.into());
        }
        Ok(Self(values))
    }

    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    /// Reads `base`, which has neither hosts nor a query, with the parameters that have not been taken.
    pub(super) fn into_config(mut self, base: &str) -> Result<Config, BadUrl> {
        for (name, allowed, reason) in FIXED {
            if self.take(name).is_some_and(|value| !allowed.contains(&value.to_lowercase().as_str())) {
                return Err(BadUrl(format!("{name} must be {}, because {reason}", allowed.join(" or "))));
            }
        }
        let user = self.take("user");
        let keepalives_count = self.take_number("keepalives_count")?;
        // The driver would read this one as seconds.
        let user_timeout = Duration::from_millis(self.take_number("tcp_user_timeout")?.into());

        let mut url = format!("{base}?");
        for (name, value) in &self.0 {
            if !FOR_THE_DRIVER.contains(&name.as_str()) {
                return Err(BadUrl(format!("the parameter {name:.40} is not supported")));
            }
            let pair = format!("{name}={}&", utf8_percent_encode(value, NON_ALPHANUMERIC));
            if format!("postgres://?{pair}").parse::<Config>().is_err() {
                return Err(BadUrl(format!("the parameter {name} has a value that is not valid")));
            }
            url += &pair;
        }

        let mut config: Config =
            url.parse().map_err(|_| BadUrl("the user or the database is not UTF-8".into()))?;
        user.map(|user| config.user(user));
        config.tcp_user_timeout(user_timeout);
        // Zero stands for the system's default.
        if keepalives_count > 0 {
            config.keepalives_retries(keepalives_count);
        }
        Ok(config)
    }

    fn take_number(&mut self, name: &str) -> Result<u32, BadUrl> {
        let number = self.take(name).and_then(|text| text.parse().ok());
        number.ok_or_else(|| BadUrl(format!("the parameter {name} must be a whole number")))
    }
}
