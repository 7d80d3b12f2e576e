//! Turns the settings into connections, and gives each port its adapter.

use std::sync::Arc;

use adapter_cli::exit::usage_error;
use adapter_cli::settings::{DatabaseSettings, KafkaSettings, PoolerMode};
use adapter_cli::{Access, Adapters};
use adapter_clickhouse::{ClickHouse, QueryLimits};
use adapter_kafka::Kafka;
use adapter_postgres::{ConnectionConfig, Database, FactInbox, PoolSettings, Usage};
use anyhow::Result;
use secrecy::{ExposeSecret, SecretString};
use usecases::installation::{Analytics, Installation};

use crate::settings::{Recipient, token_source};

pub(crate) fn database(settings: &DatabaseSettings, usage: Usage) -> Result<Database> {
    let has_transaction_pooler = settings.database_pooler == PoolerMode::Transaction;
    let pool =
        PoolSettings { connections: settings.database_connections.into(), has_transaction_pooler, usage };
    connect("PIN_DATABASE_URL", &settings.database_url, pool, settings)
}

/// For migrations and recounts. They bypass a pooler if they can.
pub(crate) fn maintenance_database(settings: &DatabaseSettings) -> Result<Database> {
    let direct_url = settings.database_direct_url.as_ref().filter(|url| !url.expose_secret().is_empty());
    let Some(direct_url) = direct_url else { return database(settings, Usage::Command) };
    let connections = settings.database_connections.into();
    let pool = PoolSettings { connections, has_transaction_pooler: false, usage: Usage::Command };
    connect("PIN_DATABASE_DIRECT_URL", direct_url, pool, settings)
}

fn connect(
    name: &str,
    url: &SecretString,
    pool: PoolSettings,
    settings: &DatabaseSettings,
) -> Result<Database> {
    let address = ConnectionConfig::parse(url.expose_secret()).map_err(|error| usage_error(name, error))?;
    Database::new(address, pool, settings.topic_prefix.clone())
        .map_err(|error| usage_error("PIN_DATABASE_CONNECTIONS", error))
}

pub(crate) fn kafka(settings: &KafkaSettings) -> Result<Option<Kafka>> {
    let Some(brokers) = settings.brokers()? else { return Ok(None) };
    let properties =
        settings.properties()?.parse().map_err(|error| usage_error("PIN_KAFKA_CONFIG", error))?;
    let tokens = token_source(&settings.oauth, Recipient::Kafka)?;
    Kafka::new(&brokers, properties, tokens).map(Some).map_err(|error| usage_error("PIN_KAFKA_CONFIG", error))
}

pub(crate) fn clickhouse(settings: &DatabaseSettings, limits: QueryLimits) -> Result<Option<ClickHouse>> {
    let url = settings.clickhouse_url.as_ref().map(ExposeSecret::expose_secret).filter(|url| !url.is_empty());
    url.map(|url| ClickHouse::new(url, limits))
        .transpose()
        .map_err(|error| usage_error("PIN_CLICKHOUSE_URL", error))
}

pub(crate) fn installation(
    database: &Database,
    kafka: Option<Kafka>,
    clickhouse: Option<ClickHouse>,
) -> Installation {
    let analytics = clickhouse.map(|clickhouse| {
        let store = Arc::new(clickhouse);
        let inbox = Arc::new(FactInbox { database: database.clone(), store: store.clone() });
        Analytics { store, views: inbox.clone(), items: inbox }
    });
    let broker = kafka.map(|kafka| Arc::new(kafka) as _);
    Installation { store: Arc::new(database.clone()), prefix: database.prefix().clone(), broker, analytics }
}

pub(crate) const ADAPTERS: Adapters = Adapters {
    installation: installation_for_command,
    files: &adapter_files::CsvOrJsonLines,
    dev_stats_schema: adapter_clickhouse::schema_sql,
};

fn installation_for_command(
    access: Access,
    settings: &DatabaseSettings,
    kafka_settings: Option<&KafkaSettings>,
) -> Result<Installation> {
    let kafka = kafka_settings.map(kafka).transpose()?.flatten();
    let clickhouse = clickhouse(settings, QueryLimits::DEFAULT)?;
    let database = match access {
        Access::Status => database(settings, Usage::ReadingCommand)?,
        Access::Read | Access::Write => database(settings, Usage::Command)?,
        Access::Recount => maintenance_database(settings)?,
    };
    if access == Access::Recount && database.is_behind_transaction_pooler() {
        let problem = "this command keeps temporary tables and a lock in one database session, which a pooler \
            in transaction mode cannot give. Set this to a URL that bypasses the pooler";
        return Err(usage_error("PIN_DATABASE_DIRECT_URL", problem));
    }
    Ok(installation(&database, kafka, clickhouse))
}
