//! The batches of the two consumers of dev-stats.

use std::sync::Arc;

use async_trait::async_trait;
use domain_dev_stats::{FactStore, ItemFact, Shipment};
use kernel::Fault;
use messaging::consuming::{Batch, Committed, Inbox};
use usecases::dev_stats::ViewEvent;
use uuid::Uuid;

use super::{queued_facts, shipment};
use crate::Database;
use crate::changes::DEV_STATS_VIEWS;
use crate::columns::{column, sorted};
use crate::connection::Connection;
use crate::inbox::{Apply, begin_batch};
use crate::ledger::adjusted_views;
use crate::tombstones::Tombstones;

/// It limits the driver's rows in memory.
const VIEWS_PER_QUERY: usize = 5000;

/// Inserts a batch's facts into ClickHouse, and then moves its offsets. No transaction is open in between.
pub struct FactInbox {
    pub database: Database,
    pub store: Arc<dyn FactStore>,
}

/// A view that needs a status beside its fact.
pub(crate) struct ChangedView(Uuid);

#[async_trait]
pub(crate) trait ToFacts: Sized + Send + Sync {
    async fn add_facts(
        transaction: &Connection,
        events: &[Self],
        shipment: &mut Shipment,
    ) -> Result<Vec<ChangedView>, Fault>;
}

#[async_trait]
impl<Event: ToFacts> Inbox<Event> for FactInbox {
    async fn commit(&self, batch: Batch<'_, Event>) -> Result<Committed, Fault> {
        let mut changed = Vec::new();
        let mut new = 0;
        if !batch.events.is_empty() {
            // This transaction is rolled back. Its checks prove that the ledger which we read has had these records.
            let transaction = match begin_batch(&self.database, &batch).await? {
                Ok(transaction) => transaction,
                Err(refusal) => return Ok(refusal),
            };
            let mut shipment = shipment::begin(&transaction).await?;
            changed = Event::add_facts(&transaction, batch.events, &mut shipment).await?;
            drop(transaction);
            new = shipment.views.len() + shipment.items.len();
            self.store.insert(shipment).await?;
        }
        let Batch { consumer, letters, ranges, may_have_discarded, .. } = batch;
        let rest = Batch { consumer, events: &changed, letters, ranges, may_have_discarded };
        Ok(match self.database.commit(rest).await? {
            Committed::Applied { .. } => Committed::Applied { new },
            refusal => refusal,
        })
    }
}

#[async_trait]
impl Apply for ChangedView {
    async fn apply(transaction: &Connection, views: &[Self]) -> Result<usize, Fault> {
        DEV_STATS_VIEWS.add_ids(transaction, &column(views, |&Self(id)| id)).await.map(|()| views.len())
    }
}

/// `dlq retry` must not wait for ClickHouse, so it queues its facts.
#[async_trait]
impl<Event: ToFacts> Apply for Event {
    async fn apply(transaction: &Connection, events: &[Self]) -> Result<usize, Fault> {
        let mut shipment = shipment::begin(transaction).await?;
        Self::add_facts(transaction, events, &mut shipment).await?;
        queued_facts::add(transaction, &shipment.views, &shipment.items).await?;
        Ok(shipment.views.len() + shipment.items.len())
    }
}

#[async_trait]
impl ToFacts for ViewEvent {
    async fn add_facts(
        transaction: &Connection,
        events: &[Self],
        shipment: &mut Shipment,
    ) -> Result<Vec<ChangedView>, Fault> {
        let mut counted = Vec::with_capacity(events.len());
        let mut changed = Vec::new();
        // Neighbours share the pages of the ledger's index.
        for events in sorted(events, Self::id).chunks(VIEWS_PER_QUERY) {
            let ids = column(events, |event| event.id());
            let ledger = adjusted_views(transaction, &ids).await?;
            counted.extend(events.iter().copied().filter(|event| event.has_counted(&ledger)));
            let adjusted = ledger.iter().filter(|view| view.adjusted != Some(view.counted));
            changed.extend(adjusted.map(|view| ChangedView(view.counted.id.uuid())));
            let with_facts = transaction.query(queued_facts::FIND_IDS, &[&ids]).await?;
            changed.extend(with_facts.iter().map(|row| ChangedView(row.get("id"))));
        }
        // An erasure waits for us from here on, so this comes last.
        let Tombstones(tombstones) =
            Tombstones::of(transaction, counted.iter().filter_map(|event| event.viewer())).await?;
        shipment.views = column(&counted, |event| event.fact(&tombstones));
        Ok(changed)
    }
}

#[async_trait]
impl ToFacts for ItemFact {
    async fn add_facts(
        _: &Connection,
        items: &[Self],
        shipment: &mut Shipment,
    ) -> Result<Vec<ChangedView>, Fault> {
        shipment.items = items.into();
        Ok(Vec::new())
    }
}
