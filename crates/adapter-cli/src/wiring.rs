//! How a command gets its ports. The binary implements this, because only it knows the other adapters.

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use domain_dev_stats::FactSource;
use domain_popularity::PopularityStore;
use domain_views::{AdjustmentLog, RecountStore};
use messaging::backlog::LagReader;
use messaging::consuming::{TopicConsumer, TopicReader};
use messaging::dead_letters::DeadLetters;
use usecases::dev_stats::DevStats;
use usecases::files::ExportFormat;
use usecases::personal_data::PersonalData;
use usecases::settings::CurrentLimits;
use usecases::status::{StatusReader, StatusStore};

use crate::settings::{DatabaseSettings, KafkaSettings};

/// What a command does with the database.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// A standby will do.
    Status,
    Read,
    /// It writes, or would without `--dry-run`. So the schema must be the binary's own.
    Write,
    /// It also keeps temporary tables and a lock from one transaction to the next.
    Recount,
}

#[async_trait]
pub trait Wiring {
    type Installation: Installation;

    async fn connect(
        &self,
        access: Access,
        database: &DatabaseSettings,
        kafka: Option<&KafkaSettings>,
    ) -> Result<Self::Installation>;

    fn export_format(&self) -> &dyn ExportFormat;

    fn dev_stats_schema(&self) -> String;
}

/// The services of one installation. A method that needs Kafka or ClickHouse fails if the command was not told where that is.
pub trait Installation {
    type Store: AdjustmentLog + DeadLetters + FactSource + PopularityStore + RecountStore + StatusStore;

    fn store(&self) -> &Self::Store;
    fn consumers(&self, limits: &CurrentLimits) -> Vec<TopicConsumer>;
    /// It reads as that consumer's group, and moves no offset.
    fn reader(&self, consumer: &str) -> Result<Arc<dyn TopicReader>>;
    fn lag_reader(&self) -> Result<LagReader>;
    fn status_reader(&self) -> Result<StatusReader>;
    fn personal_data(&self) -> Result<PersonalData>;
    fn dev_stats(&self) -> Result<DevStats>;
    /// They insert into ClickHouse. Those that [`consumers`](Self::consumers) gives only queue their facts.
    fn dev_stats_consumers(&self) -> Result<[TopicConsumer; 2]>;

    fn consumer(&self, name: &str, limits: &CurrentLimits) -> TopicConsumer {
        let found = self.consumers(limits).into_iter().find(|consumer| consumer.name == name);
        found.expect("the name is that of a declaration")
    }
}
