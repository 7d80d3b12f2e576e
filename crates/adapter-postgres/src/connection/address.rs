//! Parses a libpq URL.
//!
//! The driver reads a URL in its own way, and supports neither the verifying modes of TLS nor root certificates. So it
//! gets only those pieces on which it agrees with libpq.

use percent_encoding::percent_decode_str;
use postgres_openssl::MakeTlsConnector;
use tokio_postgres::Config;

use super::parameters::UrlParameters;
use super::tls;

const DEFAULT_PORT: u16 = 5432;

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
        let (base, servers) = take_servers(&base);
        let (hosts, ports) = split_servers(servers);

        // A parameter replaces what the beginning of the URL says.
        let mut parameters = UrlParameters::parse(query)?;
        let hosts = parameters.take("host").unwrap_or(hosts);
        let ports = match parameters.take("port") {
            Some(list) => parse_ports(&list, "the parameter port must be a number, or one for each host")?,
            None => {
                parse_ports(&ports, "a port is not a number; percent-encode any @ : / ? & in the password")?
            }
        };
        let ssl_mode = parameters.take("sslmode");
        let ssl_root_cert = parameters.take("sslrootcert");

        let mut config = parameters.into_config(&base)?;
        add_servers(&mut config, &hosts, &ports)?;
        let tls = tls::configure(&mut config, ssl_mode.as_deref(), ssl_root_cert.as_deref())?;
        Ok(Self { config, tls })
    }
}

/// Returns the URL without its hosts and ports, and then those.
fn take_servers(base: &str) -> (String, &str) {
    let start = base.rfind('@').map_or_else(|| base.find("//").unwrap_or(0) + 2, |at| at + 1);
    let end = base[start..].find('/').map_or(base.len(), |length| start + length);
    (format!("{}{}", &base[..start], &base[end..]), &base[start..end])
}

/// Turns `a:1,[::1]:2` into `a,::1` and `1,2`, which is how the parameters `host` and `port` are written.
fn split_servers(servers: &str) -> (String, String) {
    let mut hosts = Vec::new();
    let mut ports = Vec::new();
    for server in servers.split(',') {
        let (host, port) = server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, ""));
        hosts.push(percent_decode_str(host.trim_matches(['[', ']'])).decode_utf8_lossy());
        ports.push(port);
    }
    (hosts.join(","), ports.join(","))
}

fn parse_ports(list: &str, problem: &str) -> Result<Vec<u16>, BadUrl> {
    let ports = list.split(',').map(|port| if port.is_empty() { Ok(DEFAULT_PORT) } else { port.parse() });
    ports.collect::<Result<_, _>>().map_err(|_| BadUrl(problem.into()))
}

fn add_servers(config: &mut Config, hosts: &str, ports: &[u16]) -> Result<(), BadUrl> {
    for host in hosts.split(',') {
        if host.is_empty() {
            return Err(BadUrl("the URL has no host".into()));
        }
        config.host(host);
    }
    for &port in ports {
        config.port(port);
    }

    if config.get_ports().len() > 1 && config.get_ports().len() != config.get_hosts().len() {
        return Err(BadUrl("the URL must have one port, or one for each host".into()));
    }
    Ok(())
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio_postgres::config::{Host, SslMode};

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
        assert_eq!(config.get_hosts(), [Host::Tcp("host".into())]);
    }

    #[test]
    fn an_at_sign_in_a_parameter_does_not_hide_the_ssl_mode() {
        let url = "postgres://host/db?sslmode=require&user=me@example.com";
        let config = ConnectionConfig::parse(url).unwrap().config;
        assert_eq!(config.get_ssl_mode(), SslMode::Require);
        assert_eq!(config.get_user(), Some("me@example.com"));
    }

    #[test]
    fn parameters_mean_what_they_mean_in_libpq() {
        let parse = |rest: &str| ConnectionConfig::parse(&format!("postgres://me@{rest}")).unwrap().config;
        let tcp = |name: &str| Host::Tcp(name.into());

        assert_eq!(parse("db/app?keepalives_count=0").get_keepalives_retries(), None);
        assert_eq!(parse("db/app?port=6432").get_ports(), [6432]);
        assert_eq!(parse("old:1/app?host=a,b").get_hosts(), [tcp("a"), tcp("b")]);
        assert_eq!(parse("/app?host=a,b&port=1,2").get_ports(), [1, 2]);
        assert_eq!(parse("/app?host=/run/postgresql").get_hosts(), [Host::Unix("/run/postgresql".into())]);
        assert_eq!(parse("[::1],[::2]:7/app").get_hosts(), [tcp("::1"), tcp("::2")]);
        assert_eq!(parse("[::1],[::2]:7/app").get_ports(), [5432, 7]);

        let config = parse("db/app?keepalives_idle=60&keepalives_count=9&tcp_user_timeout=1500");
        assert_eq!(config.get_keepalives_idle(), Duration::from_secs(60));
        assert_eq!(config.get_keepalives_interval(), Some(Duration::from_secs(5)));
        assert_eq!(config.get_keepalives_retries(), Some(9));
        assert_eq!(config.get_tcp_user_timeout(), Some(&Duration::from_millis(1500)));
        assert_eq!(config.get_dbname(), Some("app"));
    }

    #[test]
    fn a_bad_url_is_explained_without_its_password() {
        for (url, expected) in [
            ("Host=db;Password=hunter2", "expected postgres://"),
            ("postgres://me:a@hunter2/b@db/db", "%40"),
            ("postgres://me:a@hunter2?b@db/db", "%40"),
            ("postgres://me:hunter2@db:port/db", "a port is not a number"),
            ("postgres://me:hunter2@db/db?target_session_attrs=standby", "target_session_attrs must be"),
            ("postgres://me:hunter2@db/db?gssencmode=require", "gssencmode must be"),
            ("postgres://me:hunter2@db/db?sslcert=me.pem", "sslcert is not supported"),
            ("postgres://me:hunter2@db/db?keepalives_idle=soon", "keepalives_idle has a value"),
            ("postgres://me:hunter2@db/db?sslnegotiation=direct", "needs sslmode=require"),
            ("postgres://me:hunter2@db/db?sslmode=strict", "sslmode is one of"),
            ("postgres://me:hunter2@db/db?sslmode=verify-ca&sslrootcert=/no/such.pem", "/no/such.pem"),
            ("postgres://me:hunter2@db/db?sslmode=require&sslrootcert=system", "needs sslmode=verify-full"),
        ] {
            let message = ConnectionConfig::parse(url).err().unwrap().to_string();
            assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
        }
    }
}
