//! The commands that put data into ClickHouse. They need no running instance, and can work beside one.

use std::collections::BTreeMap;

use domain_dev_stats::{Placement, Rewind};
use kernel::Fault;
use messaging::consuming::{TopicConsumer, TopicHistory, TopicReader};
use telemetry::Progress;

use super::DevStats;
use super::shipper::FACTS_PER_SHIPMENT;
use crate::files::{BadFile, FileRows};

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error(transparent)]
    BadFile(#[from] BadFile),
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl DevStats {
    /// Stores the hierarchy in the database, and returns the number of objects. Of an object's rows, the last wins.
    pub async fn import_hierarchy(
        &self,
        mut file: FileRows<Placement>,
        progress: &dyn Progress,
    ) -> Result<usize, ImportError> {
        let mut by_object = BTreeMap::new();
        while let Some(placements) = file.next_values(progress)? {
            by_object.extend(placements.into_iter().map(|placement| (placement.object, placement)));
        }
        let placements = Vec::from_iter(by_object.into_values());
        self.source.import_placements(&placements).await?;
        Ok(placements.len())
    }

    /// Ships until what has waited so far is in ClickHouse.
    pub async fn flush(&self) -> Result<(), Fault> {
        self.prepare().await?;
        while self.ship().await? {}
        Ok(())
    }

    /// Adds all that the topics, the ledger and the database have. It removes nothing, because ClickHouse may be the
    /// last place that knows the viewer of an old view. Returns how many records it has read.
    pub async fn refill(
        &self,
        consumers: &[TopicConsumer],
        reader: &dyn TopicReader,
        progress: &dyn Progress,
    ) -> Result<u64, Fault> {
        self.prepare().await?;
        self.source.start_over(Rewind::Nothing).await?;
        let mut records_read = 0;
        for consumer in consumers {
            if !consumer.has_topics(reader).await? {
                continue;
            }
            let mut history =
                TopicHistory::open(consumer, reader, consumer.topics[0].clone(), progress).await?;
            while let Some(records) = history.next().await? {
                consumer.handle_without_offsets(&records).await?;
                if self.source.staged_count().await? >= FACTS_PER_SHIPMENT {
                    self.ship().await?;
                }
            }
            records_read += history.read;
        }
        self.flush().await?;

        progress.stage("Comparing the ledger with ClickHouse", None);
        while let Some(position) = self.source.sync_position().await? {
            self.sync_some(position).await?;
        }
        Ok(records_read)
    }
}
