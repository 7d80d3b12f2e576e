use std::path::PathBuf;

use adapter_kafka::{Kafka, Properties};
use adapter_postgres::{ConnectionConfig, Database, PoolSettings, Usage};
use anyhow::{Result, anyhow};
use clap::{Arg, Args, ValueEnum, value_parser};
use messaging::topics::TopicPrefix;
use secrecy::{ExposeSecret, SecretString};

use crate::exit::usage_error;

#[derive(Args)]
#[command(next_help_heading = "PostgreSQL")]
pub(crate) struct DatabaseSettings {
    /// A libpq URL. `sslmode` and `sslrootcert` have the same meaning as in psql
    #[arg(long, env = "PIN_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: SecretString,
    /// The maximum number of connections that this process opens
    #[arg(
        long,
        env = "PIN_DATABASE_CONNECTIONS",
        default_value_t = 16,
        value_name = "N",
        value_parser = value_parser!(u16).range(2..)
    )]
    database_connections: u16,
    /// The mode of the pooler that PIN_DATABASE_URL leads to, if there is one
    #[arg(long, env = "PIN_DATABASE_POOLER", default_value = "none", value_name = "MODE")]
    database_pooler: PoolerMode,
    /// A URL that bypasses the pooler. Behind a pooler in transaction mode, the `views` commands need it
    #[arg(long, env = "PIN_DATABASE_DIRECT_URL", hide_env_values = true, value_name = "URL")]
    database_direct_url: Option<SecretString>,
    // It is here because the database stores the names of topics.
    /// A prefix for every topic and consumer group name. Use it when environments share a Kafka cluster
    #[arg(long, env = "PIN_TOPIC_PREFIX", default_value = "", value_name = "TEXT", help_heading = "Kafka")]
    topic_prefix: TopicPrefix,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum PoolerMode {
    None,
    Session,
    Transaction,
}

impl DatabaseSettings {
    pub(crate) fn database(&self, usage: Usage) -> Result<Database> {
        let settings = PoolSettings {
            connections: self.database_connections.into(),
            has_transaction_pooler: self.database_pooler == PoolerMode::Transaction,
            usage,
        };
        self.connect("PIN_DATABASE_URL", &self.database_url, settings)
    }

    /// For a command that writes, or that would write without `--dry-run`.
    pub(crate) async fn writable_database(&self) -> Result<Database> {
        let database = self.database(Usage::Command)?;
        database.require_same_schema().await?;
        Ok(database)
    }

    /// For migrations and index builds. They work through a pooler, but bypass it if they can.
    pub(crate) fn maintenance_database(&self) -> Result<Database> {
        let direct_url = self.database_direct_url.as_ref().filter(|url| !url.expose_secret().is_empty());
        let Some(direct_url) = direct_url else { return self.database(Usage::Command) };
        let settings = PoolSettings {
            connections: self.database_connections.into(),
            has_transaction_pooler: false,
            usage: Usage::Command,
        };
        self.connect("PIN_DATABASE_DIRECT_URL", direct_url, settings)
    }

    /// For a command that keeps temporary tables and a lock from one transaction to the next.
    pub(crate) async fn session_database(&self) -> Result<Database> {
        let database = self.maintenance_database()?;
        if database.is_behind_transaction_pooler() {
            let problem = "this command keeps temporary tables and a lock in one database session, which a pooler \
                in transaction mode cannot give. Set this to a URL that bypasses the pooler";
            return Err(usage_error("PIN_DATABASE_DIRECT_URL", problem));
        }
        database.require_same_schema().await?;
        Ok(database)
    }

    fn connect(&self, setting: &'static str, url: &SecretString, settings: PoolSettings) -> Result<Database> {
        let address =
            ConnectionConfig::parse(url.expose_secret()).map_err(|error| usage_error(setting, error))?;
        Database::new(address, settings, self.topic_prefix.clone())
            .map_err(|error| usage_error("PIN_DATABASE_CONNECTIONS", error))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Kafka")]
pub(crate) struct KafkaSettings {
    /// The bootstrap servers as host:port, separated by commas
    #[arg(long, env = "PIN_KAFKA_BROKERS", value_name = "LIST", required = true)]
    kafka_brokers: Option<String>,
    /// A file of librdkafka properties, for TLS, SASL or the partitioner
    #[arg(long, env = "PIN_KAFKA_CONFIG", value_name = "FILE")]
    kafka_config: Option<PathBuf>,
}

fn parse_brokers(list: &str) -> Result<String, &'static str> {
    let brokers: Vec<_> = list.split(',').map(str::trim).collect();
    if !brokers.iter().all(|broker| is_valid_broker(broker)) {
        return Err("it takes host:port addresses, separated by commas");
    }
    Ok(brokers.join(","))
}

fn is_valid_broker(broker: &str) -> bool {
    match broker.rsplit_once(':') {
        Some((host, port)) => !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok(),
        None => !broker.is_empty(),
    }
}

impl KafkaSettings {
    /// For `mut_args` of a command that needs Kafka only for a part of its work.
    pub(crate) fn optional(argument: Arg) -> Arg {
        if argument.get_id() == "kafka_brokers" { argument.required(false) } else { argument }
    }

    pub(crate) fn kafka_if_set(&self) -> Result<Option<Kafka>> {
        self.kafka_brokers.as_ref().map(|_| self.kafka()).transpose()
    }

    pub(crate) fn kafka(&self) -> Result<Kafka> {
        let brokers = self.kafka_brokers.as_deref().map_or(Err("it is not set"), parse_brokers);
        let brokers = brokers.map_err(|problem| usage_error("PIN_KAFKA_BROKERS", problem))?;
        let properties = self.properties().map_err(|error| usage_error("PIN_KAFKA_CONFIG", error))?;
        Kafka::new(&brokers, properties).map_err(|error| usage_error("PIN_KAFKA_CONFIG", error))
    }

    fn properties(&self) -> Result<Properties> {
        let Some(path) = &self.kafka_config else { return Ok(Properties::default()) };
        let text = std::fs::read_to_string(path).map_err(|error| anyhow!("{}: {error}", path.display()))?;
        Ok(text.parse()?)
    }
}
