//! Opens connections to the primary, and decides whether a connection may be used again.
//!
//! We go through the hosts ourselves, because the driver's timeout does not cover TLS and start-up, and
//! because the driver always begins with the first host.

use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{fmt, io};

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use deadpool_postgres::ClientWrapper;
use itertools::Itertools;
use kernel::explain;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_postgres::config::{Host, LoadBalanceHosts};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Config, SimpleQueryMessage};

use super::{ConnectionConfig, Usage};

const IDENTIFY: &str = "
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SELECT current_setting('transaction_read_only'), pg_postmaster_start_time(),
           current_setting('transaction_timeout', true) IS NOT NULL;
    COMMIT";
/// Statements outside a transaction would otherwise get the database's default isolation level.
const ISOLATION: &str = "default_transaction_isolation = 'read committed'";
/// PostgreSQL 17 has this timeout. Our short transactions have deadlines of their own, and the long ones must finish.
const NO_TRANSACTION_TIMEOUT: &str = "transaction_timeout = 0";
/// Compiling takes longer than most of our statements, and the planner overrates those that are held to an index.
const NO_JIT: &str = "jit = off";
/// With this, the server ends a statement when its connection is closed.
const WATCH_CONNECTION: &str = "client_connection_check_interval = '100ms'";

pub(crate) struct PooledClient {
    pub(super) client: ClientWrapper,
    /// When its server was started. That tells one primary from the next.
    pub(super) server: String,
    is_read_only: bool,
    /// Behind a transaction pooler, a setting does not stay with us. So each transaction begins with these statements.
    pub(super) transaction_settings: String,
}

pub(crate) struct Connector {
    pub(crate) address: ConnectionConfig,
    has_transaction_pooler: bool,
    accepts_standby: bool,
    /// The index of the host that worked last, or of the one after the host that failed last.
    first_host: AtomicUsize,
    /// The server that the latest connection has reached.
    pub(super) current_server: watch::Sender<String>,
}

impl Manager for Connector {
    type Type = PooledClient;
    type Error = ConnectError;

    async fn create(&self) -> Result<PooledClient, ConnectError> {
        let host_count = self.address.config.get_hosts().len();
        let first_host = self.first_host.load(Relaxed);
        let mut attempts = Attempts::default();
        for index in (first_host..first_host + host_count).map(|index| index % host_count) {
            // Without the box, every future that borrows a connection would carry the state of a handshake.
            if let Some(primary) = Box::pin(self.try_host(index, &mut attempts)).await {
                self.first_host.store(index, Relaxed);
                self.current_server.send_replace(primary.server.clone());
                return Ok(primary);
            }
            // A request may give up before it reaches a good host. The next one then goes on from here.
            _ = self.first_host.compare_exchange(index, (index + 1) % host_count, Relaxed, Relaxed);
        }
        attempts.standby.filter(|_| self.accepts_standby).ok_or(ConnectError(attempts.failures))
    }

    async fn recycle(&self, connection: &mut PooledClient, _: &Metrics) -> RecycleResult<ConnectError> {
        let is_current = connection.server == *self.current_server.borrow();
        if connection.client.is_closed() || connection.is_read_only || !is_current {
            return Err(RecycleError::message("it is not connected to the primary"));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Attempts {
    failures: Vec<(String, Failure)>,
    standby: Option<PooledClient>,
}

impl Connector {
    pub(crate) fn new(address: ConnectionConfig, has_transaction_pooler: bool, usage: Usage) -> Self {
        let is_random = address.config.get_load_balance_hosts() == LoadBalanceHosts::Random;
        let first_host = if is_random { rand::random_range(0..address.config.get_hosts().len()) } else { 0 };
        Self {
            address,
            has_transaction_pooler,
            accepts_standby: usage == Usage::ReadingCommand,
            first_host: first_host.into(),
            current_server: watch::Sender::default(),
        }
    }

    /// Tries each address of one host, and returns a connection if one of them is the primary.
    async fn try_host(&self, index: usize, attempts: &mut Attempts) -> Option<PooledClient> {
        let config = &self.address.config;
        let host = &config.get_hosts()[index];
        let port = *config.get_ports().get(index).unwrap_or(&config.get_ports()[0]);
        let name = match host {
            Host::Tcp(name) => format!("{name}:{port}"),
            Host::Unix(folder) => folder.display().to_string(),
        };
        let addresses = match self.in_time(resolve(host, config.get_hostaddrs().get(index))).await {
            Ok(addresses) => addresses,
            Err(failure) => {
                attempts.failures.push((name, failure));
                return None;
            }
        };
        for address in addresses {
            let failure = match self.in_time(self.connect(for_one_server(config, host, address, port))).await
            {
                Ok(connection) if !connection.is_read_only => return Some(connection),
                Ok(standby) => {
                    attempts.standby = Some(standby);
                    Failure::ReadOnly
                }
                Err(failure) => failure,
            };
            attempts.failures.push((name.clone(), failure));
        }
        None
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let limit = self.address.config.get_connect_timeout().copied().unwrap_or(Duration::MAX);
        let timed_out =
            || io::Error::new(io::ErrorKind::TimedOut, "it did not answer within connect_timeout");
        timeout(limit, work).await.map_err(|_| timed_out())?
    }

    async fn connect(&self, config: Config) -> Result<PooledClient, Failure> {
        let (client, driver) = config.connect(self.address.tls.clone()).await?;
        // If the driver's task fails, the next statement on this connection reports that.
        let client = ClientWrapper::new(client, tokio::spawn(async { _ = driver.await }));

        let identity = client.simple_query(IDENTIFY).await?.into_iter().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => Some(row),
            _ => None,
        });
        let identity =
            identity.ok_or_else(|| io::Error::other("it did not say whether it is the primary"))?;

        let mut settings = vec![ISOLATION, NO_JIT, WATCH_CONNECTION];
        if identity.get(2) == Some("t") {
            settings.push(NO_TRANSACTION_TIMEOUT);
        }
        let mut transaction_settings = String::new();
        for setting in settings {
            if self.has_transaction_pooler {
                transaction_settings += &format!("SET LOCAL {setting};");
            } else if let Err(error) = client.batch_execute(&format!("SET {setting}")).await
                // A server on Windows cannot watch its connections.
                && error.code() != Some(&SqlState::INVALID_PARAMETER_VALUE)
            {
                return Err(error.into());
            }
        }
        Ok(PooledClient {
            client,
            server: identity.get(1).unwrap_or_default().to_owned(),
            is_read_only: identity.get(0) == Some("on"),
            transaction_settings,
        })
    }
}

/// The addresses of a host. A Unix socket has one address, which is `None`.
async fn resolve(host: &Host, given: Option<&IpAddr>) -> Result<Vec<Option<IpAddr>>, Failure> {
    match (host, given) {
        (Host::Tcp(name), None) => {
            let addresses = tokio::net::lookup_host((name.as_str(), 0)).await?;
            Ok(addresses.map(|address| Some(address.ip())).collect())
        }
        _ => Ok(vec![given.copied()]),
    }
}

/// The driver cannot remove hosts from a configuration, so we copy everything else.
fn for_one_server(all: &Config, host: &Host, address: Option<IpAddr>, port: u16) -> Config {
    let mut one = Config::new();
    match host {
        Host::Tcp(name) => one.host(name),
        Host::Unix(folder) => one.host_path(folder),
    };
    one.port(port)
        .ssl_mode(all.get_ssl_mode())
        .ssl_negotiation(all.get_ssl_negotiation())
        .channel_binding(all.get_channel_binding())
        .keepalives(all.get_keepalives())
        .keepalives_idle(all.get_keepalives_idle());
    address.map(|address| one.hostaddr(address));
    all.get_user().map(|user| one.user(user));
    all.get_password().map(|password| one.password(password));
    all.get_dbname().map(|name| one.dbname(name));
    all.get_options().map(|options| one.options(options));
    all.get_application_name().map(|name| one.application_name(name));
    all.get_tcp_user_timeout().map(|&limit| one.tcp_user_timeout(limit));
    all.get_keepalives_interval().map(|interval| one.keepalives_interval(interval));
    all.get_keepalives_retries().map(|retries| one.keepalives_retries(retries));
    one
}

/// Why one server could not be used.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Network(#[from] io::Error),
    #[error("it is a standby, or read-only")]
    ReadOnly,
    #[error(transparent)]
    Driver(#[from] tokio_postgres::Error),
}

/// The name of each server that was tried, with its failure.
#[derive(Debug)]
pub(crate) struct ConnectError(Vec<(String, Failure)>);

impl ConnectError {
    /// The first error that is not a network error: one that a server sent, or a failed TLS handshake.
    pub(crate) fn refusal(&self) -> Option<&tokio_postgres::Error> {
        self.0.iter().find_map(|(_, failure)| match failure {
            Failure::Driver(error) if !crate::connection::errors::is_network_error(error) => Some(error),
            _ => None,
        })
    }

    pub(crate) fn found_standby(&self) -> bool {
        self.0.iter().any(|(_, failure)| matches!(failure, Failure::ReadOnly))
    }
}

impl fmt::Display for ConnectError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.0.iter().map(|(name, failure)| format!("{name}: {}", explain(failure)));
        write!(formatter, "{}", lines.dedup().format("; "))
    }
}

impl std::error::Error for ConnectError {}
