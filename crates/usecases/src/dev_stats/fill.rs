//! Puts data into ClickHouse. The commands here need no running instance, and can work beside one.

use std::collections::BTreeMap;

use domain_dev_stats::Placement;
use domain_views::BadFile;
use futures_util::TryStreamExt;
use kernel::{Fault, RowStream, ViewValues};
use messaging::consuming::{TopicConsumer, TopicReader, replay};
use telemetry::Progress;

use super::workers::{MAX_CHANGES, MAX_ERASURES};
use super::{AuditMode, DevStats};
use crate::files::FileRows;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error(transparent)]
    BadFile(#[from] BadFile),
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl DevStats {
    /// Creates what ClickHouse lacks. It starts from the beginning if the tables are not those that we have filled.
    pub(super) async fn prepare(&self) -> Result<(), Fault> {
        let store_state = self.source.store_state().await?;
        let schema = self.checked_schema(store_state).await?;
        let is_new =
            !schema.has_tables || store_state.is_none_or(|known| known.is_replicated != schema.is_replicated);
        // The request goes first, so that a crash cannot leave empty tables that nobody fills. It is repeated only
        // afterwards, because every attempt to create them may fail.
        let was_requested = store_state.is_some_and(|known| known.must_fill);
        if is_new && !was_requested {
            tracing::info!("filling ClickHouse from the topics and the ledger");
            self.source.attach(schema.is_replicated).await?;
        }
        if !schema.has_tables || !schema.has_views {
            self.store()?.create_schema().await?;
        }
        if is_new && was_requested {
            self.source.attach(schema.is_replicated).await?;
        }
        Ok(())
    }

    /// Returns whether more are waiting.
    pub(super) async fn send_changes(&self, limit: usize) -> Result<bool, Fault> {
        let (shipment, receipt) = self.source.next_shipment(limit).await?;
        if !receipt.changes.is_empty() {
            self.store()?.insert(shipment).await?;
            self.source.confirm(&receipt).await?;
        }
        Ok(receipt.is_full)
    }

    /// Sends the changes that have waited so far.
    pub async fn flush(&self) -> Result<(), Fault> {
        self.prepare().await?;
        while self.send_changes(MAX_CHANGES).await? {}
        Ok(())
    }

    /// Stores the hierarchy in the database, and returns the number of objects.
    pub async fn import_hierarchy(
        &self,
        file: FileRows<Placement>,
        progress: &dyn Progress,
    ) -> Result<usize, ImportError> {
        let mut by_object = BTreeMap::new();
        let mut file = file.read(progress);
        while let Some(rows) = file.rows.try_next().await? {
            for row in rows {
                let object = row.value.object;
                let (first_line, first) = *by_object.entry(object).or_insert((row.line, row.value));
                if first != row.value {
                    let problem = format!(
                        "line {}: the object {object} has other values on line {first_line}",
                        row.line
                    );
                    return Err(BadFile::new(&file.name, &problem).into());
                }
            }
        }
        let placements = Vec::from_iter(by_object.into_values().map(|(_, placement)| placement));
        self.source.import_placements(&placements).await?;
        Ok(placements.len())
    }

    /// The views for a rebuild, with those that were still queued.
    pub async fn counted_views(&self) -> Result<RowStream<'static, ViewValues>, Fault> {
        while self.send_changes(MAX_CHANGES).await? {}
        self.store()?.counted_views().await
    }

    /// Adds all that the topics and the database have. It removes nothing, because ClickHouse may be the last place
    /// that knows the viewer of an old view. Returns how many records it has read.
    pub async fn refill(
        &self,
        consumers: &[TopicConsumer],
        reader: &dyn TopicReader,
        progress: &dyn Progress,
    ) -> Result<u64, Fault> {
        self.flush().await?;
        let mut records_read = 0;
        for consumer in consumers {
            if consumer.has_topics(reader).await? {
                records_read += replay(consumer, reader, progress).await?.read;
            }
        }
        self.source.queue_all_erasures().await?;
        self.audit(AuditMode::Mend, progress).await?;
        progress.stage("Sending what differs", None);
        self.flush().await?;
        while self.send_erasures(MAX_ERASURES).await? {}
        Ok(records_read)
    }
}
