//! Turns the settings into connections, and gives each port its adapter.

use std::sync::Arc;

use adapter_cli::exit::usage_error;
use adapter_cli::settings::{DatabaseSettings, KafkaSettings, PoolerMode};
use adapter_cli::{Access, Installation, Wiring};
use adapter_clickhouse::{ClickHouse, QueryLimits};
use adapter_kafka::Kafka;
use adapter_postgres::{ConnectionConfig, Database, FactInbox, PoolSettings, Usage};
use anyhow::Result;
use async_trait::async_trait;
use messaging::backlog::LagReader;
use messaging::clock::SystemClock;
use messaging::consuming::{BatchHandler, TopicConsumer, TopicReader, handler};
use secrecy::{ExposeSecret, SecretString};
use usecases::consumers::{
    self, ACTIONS, CRM, DECISIONS, DEV_STATS, DEV_STATS_ITEMS, Declaration, FUNNEL, POPULARITY, VIEWS,
};
use usecases::decisions::DecisionDecoder;
use usecases::dev_stats::{DevStats, ItemDecoder, ViewEventDecoder};
use usecases::files::ExportFormat;
use usecases::personal_data::{PersonalData, PersonalTopics};
use usecases::popularity::ViewerDecoder;
use usecases::settings::CurrentLimits;
use usecases::status::{StatusCache, StatusReader};
use usecases::views::ViewDecoder;
use usecases::{catalogue, feeds};

use crate::settings::token_source;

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
    let tokens = token_source(&settings.oauth, settings.oauth.oauth_kafka_scope.as_deref())?;
    Kafka::new(&brokers, properties, tokens).map(Some).map_err(|error| usage_error("PIN_KAFKA_CONFIG", error))
}

pub(crate) fn clickhouse(settings: &DatabaseSettings, limits: QueryLimits) -> Result<Option<ClickHouse>> {
    let url = settings.clickhouse_url.as_ref().map(ExposeSecret::expose_secret).filter(|url| !url.is_empty());
    url.map(|url| ClickHouse::new(url, limits))
        .transpose()
        .map_err(|error| usage_error("PIN_CLICKHOUSE_URL", error))
}

pub(crate) struct Adapters;

#[async_trait]
impl Wiring for Adapters {
    type Installation = Connections;

    async fn connect(
        &self,
        access: Access,
        settings: &DatabaseSettings,
        kafka_settings: Option<&KafkaSettings>,
    ) -> Result<Connections> {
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
        if matches!(access, Access::Write | Access::Recount) {
            database.require_same_schema().await?;
        }
        Ok(Connections { database, kafka, clickhouse })
    }

    fn export_format(&self) -> &dyn ExportFormat {
        &adapter_files::CsvOrJsonLines
    }

    fn dev_stats_schema(&self) -> String {
        adapter_clickhouse::schema_sql()
    }
}

#[derive(Clone)]
pub(crate) struct Connections {
    pub(crate) database: Database,
    pub(crate) kafka: Option<Kafka>,
    pub(crate) clickhouse: Option<ClickHouse>,
}

impl Connections {
    pub(crate) fn kafka(&self) -> Result<&Kafka> {
        self.kafka.as_ref().ok_or_else(|| usage_error("PIN_KAFKA_BROKERS", "it is not set"))
    }

    /// Joins a consumer's decoder with its store.
    fn handler(&self, name: &str, limits: &CurrentLimits) -> Arc<dyn BatchHandler> {
        let database = self.database.clone();
        let clock = Arc::new(SystemClock);
        match name {
            VIEWS => handler(ViewDecoder { limits: limits.clone(), clock }, database),
            ACTIONS => handler(feeds::ActionDecoder, database),
            CRM => handler(feeds::AttachmentDecoder, database),
            FUNNEL => handler(feeds::FunnelDecoder, database),
            POPULARITY => handler(ViewerDecoder(clock), database),
            DEV_STATS => handler(ViewEventDecoder(ViewerDecoder(clock)), database),
            DEV_STATS_ITEMS => handler(ItemDecoder(clock), database),
            DECISIONS => handler(DecisionDecoder, database),
            _ => unreachable!("the consumer {name} is declared, but has no handler"),
        }
    }

    /// The consumers that are expected to run.
    pub(crate) fn expected_consumers(&self) -> Vec<TopicConsumer> {
        // The limits only affect decoding, and no caller decodes.
        let mut consumers = self.consumers(&CurrentLimits::default());
        consumers.retain(|consumer| consumer.role != DEV_STATS || self.clickhouse.is_some());
        consumers
    }

    /// It also works without the address of ClickHouse, as far as it can.
    fn dev_stats_if_any(&self) -> DevStats {
        let store = self.clickhouse.clone().map(|store| Arc::new(store) as _);
        DevStats { source: Arc::new(self.database.clone()), store, clock: Arc::new(SystemClock) }
    }

    fn uncommitted_reader(&self) -> Result<Arc<dyn TopicReader>> {
        Ok(self.kafka()?.uncommitted_reader(&self.database.prefix().group(VIEWS))?)
    }
}

impl Installation for Connections {
    type Store = Database;

    fn store(&self) -> &Database {
        &self.database
    }

    fn consumers(&self, limits: &CurrentLimits) -> Vec<TopicConsumer> {
        let build = |Declaration { name, role, topics, freshness, follows, max_batch, .. }| {
            let topics = topics.iter().map(|topic| self.database.prefix().topic(topic)).collect();
            let handler = self.handler(name, limits);
            let progress = Arc::new(self.database.clone());
            let may_join_late = [POPULARITY, DEV_STATS].contains(&role);
            TopicConsumer {
                name,
                role,
                topics,
                freshness,
                follows,
                may_join_late,
                max_batch,
                is_paced: role == DEV_STATS,
                handler,
                progress,
            }
        };
        consumers::declarations().into_iter().map(build).collect()
    }

    fn reader(&self, consumer: &str) -> Result<Arc<dyn TopicReader>> {
        Ok(self.kafka()?.reader(&self.database.prefix().group(consumer))?)
    }

    fn lag_reader(&self) -> Result<LagReader> {
        Ok(LagReader { consumers: self.expected_consumers(), topic_reader: self.uncommitted_reader()? })
    }

    fn status_reader(&self) -> Result<StatusReader> {
        Ok(StatusReader {
            store: Arc::new(self.database.clone()),
            lag: self.lag_reader()?,
            topic_admin: Arc::new(self.kafka()?.cluster()?),
            topics: catalogue::wanted_topics(self.database.prefix(), None),
            dev_stats: self.dev_stats_if_any(),
            cache: StatusCache::default(),
        })
    }

    fn personal_data(&self) -> Result<PersonalData> {
        let reader = self.kafka.as_ref().map(|_| self.uncommitted_reader()).transpose()?;
        let topics = reader.map(|reader| PersonalTopics::new(reader, self.database.prefix()));
        Ok(PersonalData {
            store: Arc::new(self.database.clone()),
            clock: Arc::new(SystemClock),
            topics,
            dev_stats: Some(self.dev_stats_if_any()),
        })
    }

    fn dev_stats(&self) -> Result<DevStats> {
        if self.clickhouse.is_none() {
            return Err(usage_error("PIN_CLICKHOUSE_URL", "it is not set"));
        }
        Ok(self.dev_stats_if_any())
    }

    fn dev_stats_consumers(&self) -> Result<[TopicConsumer; 2]> {
        let inbox = FactInbox { database: self.database.clone(), store: self.dev_stats()?.store()?.clone() };
        let with =
            |name, handler| TopicConsumer { handler, ..self.consumer(name, &CurrentLimits::default()) };
        let clock = Arc::new(SystemClock);
        Ok([
            with(DEV_STATS, handler(ViewEventDecoder(ViewerDecoder(clock.clone())), inbox.clone())),
            with(DEV_STATS_ITEMS, handler(ItemDecoder(clock), inbox)),
        ])
    }
}
