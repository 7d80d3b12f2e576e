//! The commands that put data into ClickHouse. They need no running instance, and can work beside one.

use std::collections::BTreeMap;

use domain_dev_stats::{Placement, ViewStream};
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

    /// The views for a rebuild, with those that were still staged.
    pub async fn counted_views(&self) -> Result<Box<dyn ViewStream>, Fault> {
        while self.ship().await? {}
        self.store.counted_views()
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
        self.source.ship_again().await?;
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

        self.ship_erasures(None).await?;

        // The requested sync is left to the role. It waits for the counter, which may be about to count what seems lost.
        progress.stage("Comparing the ledger with ClickHouse", None);
        let mut after = None;
        while let Some(until) = self.sync_range(after).await?.until {
            after = Some(until);
        }
        Ok(records_read)
    }
}
