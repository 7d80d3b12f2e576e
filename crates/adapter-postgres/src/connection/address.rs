//! Parses a libpq URL.
//!
//! `sslmode` and `sslrootcert` work as they do in `psql`. The driver supports neither the verifying
//! modes nor root certificates, so we remove these two parameters from the URL and apply them ourselves.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use postgres_openssl::MakeTlsConnector;
use tokio_postgres::Config;

use super::tls;

/// Where the database is, and how its certificate is verified.
#[derive(Clone)]
pub struct ConnectionConfig {
    pub(crate) config: Config,
    pub(crate) tls: MakeTlsConnector,
}

/// The message never quotes the URL, because the URL may contain a password.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadUrl(pub(super) String);

impl ConnectionConfig {
    pub fn parse(url: &str) -> Result<Self, BadUrl> {
        let url = url.trim();
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(BadUrl("expected postgres://user:password@host:port/database".into()));
        }
        let (base, query) = split_at_query(url);
        let base = encode_at_signs(base, query)?;
        let mut parameters: Vec<_> = query.split(['?', '&']).filter(|part| !part.is_empty()).collect();
        let ssl_mode = take_parameter(&mut parameters, "sslmode=");
        let ssl_root_cert = take_parameter(&mut parameters, "sslrootcert=");

        let driver_url = format!("{base}?{}", parameters.join("&").replace('@', "%40"));
        let Ok(mut config) = driver_url.parse::<Config>() else {
            let problem = "a port or parameter is not valid; percent-encode any @ : / ? & in the password";
            return Err(BadUrl(problem.into()));
        };
        if config.get_hosts().is_empty() {
            return Err(BadUrl("the URL has no host".into()));
        }
        if config.get_ports().len() > 1 && config.get_ports().len() != config.get_hosts().len() {
            return Err(BadUrl("the URL must have one port, or one for each host".into()));
        }
        let tls = tls::configure(&mut config, ssl_mode.as_deref(), ssl_root_cert.as_deref())?;
        set_defaults(&mut config);
        Ok(Self { config, tls })
    }
}

/// A password may contain a question mark, so the search for the query starts after the credentials.
/// An `@` after `/database?` is part of the query.
fn split_at_query(url: &str) -> (&str, &str) {
    let is_query =
        |before: &str| before.split_once('?').is_some_and(|(start, _)| start.matches('/').count() > 2);
    let credentials_end = url.find('@').filter(|&end| !is_query(&url[..end])).unwrap_or(0);
    match url[credentials_end..].find('?') {
        Some(distance) => url.split_at(credentials_end + distance),
        None => (url, ""),
    }
}

/// The driver ends the password at the first `@`. It would take the rest for a host, which errors then print.
fn encode_at_signs(base: &str, query: &str) -> Result<String, BadUrl> {
    let ambiguous =
        || BadUrl("the URL has an @ that may belong to the password; write that one as %40".into());
    // Only a parameter's value may have an `@`.
    if query.split('=').next().is_some_and(|name| name.contains('@')) {
        return Err(ambiguous());
    }
    let Some((credentials, address)) = base.rsplit_once('@') else { return Ok(base.into()) };
    if credentials.split_once('@').is_some_and(|(_, rest)| rest.contains('/')) {
        return Err(ambiguous());
    }
    Ok(format!("{}@{address}", credentials.replace('@', "%40")))
}

/// Removes every parameter that starts with `prefix`, and returns the decoded value of the last one.
fn take_parameter(parameters: &mut Vec<&str>, prefix: &str) -> Option<String> {
    let parameter = parameters.extract_if(.., |parameter| parameter.starts_with(prefix)).last()?;
    let value = percent_decode_str(&parameter[prefix.len()..]);
    Some(value.decode_utf8_lossy().into_owned())
}

/// Sets what the URL leaves out. The driver has no timeouts of its own, so without these it would take
/// hours to notice that the server is gone.
fn set_defaults(config: &mut Config) {
    if config.get_application_name().is_none() {
        config.application_name("pin-engagement");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(3));
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(Duration::from_secs(30));
    }
    if config.get_keepalives_interval().is_none() {
        config
            .keepalives_idle(Duration::from_secs(10))
            .keepalives_interval(Duration::from_secs(5))
            .keepalives_retries(3);
    }
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::SslMode;

    use super::*;

    #[test]
    fn a_password_may_contain_a_question_mark_and_other_parameters_reach_the_driver() {
        let url = "postgres://me:a?b@h1:1,h2:2/db?sslmode=require&application_name=x";
        let config = ConnectionConfig::parse(url).unwrap().config;
        assert_eq!(config.get_password(), Some(&b"a?b"[..]));
        assert_eq!(config.get_ports(), [1, 2]);
        assert_eq!(config.get_ssl_mode(), SslMode::Require);
        assert_eq!(config.get_application_name(), Some("x"));
    }

    #[test]
    fn a_password_may_contain_an_at_sign() {
        let config = ConnectionConfig::parse("postgres://me:Kq7@Zebra9@host/db").unwrap().config;
        assert_eq!(config.get_password(), Some(&b"Kq7@Zebra9"[..]));
        assert_eq!(config.get_hosts(), [tokio_postgres::config::Host::Tcp("host".into())]);
    }

    #[test]
    fn an_at_sign_in_a_parameter_does_not_hide_the_ssl_mode() {
        let url = "postgres://host/db?sslmode=require&user=me@example.com";
        let config = ConnectionConfig::parse(url).unwrap().config;
        assert_eq!(config.get_ssl_mode(), SslMode::Require);
        assert_eq!(config.get_user(), Some("me@example.com"));
    }

    #[test]
    fn a_bad_url_is_explained_without_its_password() {
        for (url, expected) in [
            ("Host=db;Password=hunter2", "expected postgres://"),
            ("postgres://me:a@hunter2/b@db/db", "%40"),
            ("postgres://me:a@hunter2?b@db/db", "%40"),
            ("postgres://me:hunter2@db:port/db", "port or parameter"),
            ("postgres://me:hunter2@db/db?sslmode=strict", "sslmode is one of"),
            ("postgres://me:hunter2@db/db?sslmode=verify-ca&sslrootcert=/no/such.pem", "/no/such.pem"),
            ("postgres://me:hunter2@db/db?sslmode=require&sslrootcert=system", "needs sslmode=verify-full"),
        ] {
            let message = ConnectionConfig::parse(url).err().unwrap().to_string();
            assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
        }
    }
}
