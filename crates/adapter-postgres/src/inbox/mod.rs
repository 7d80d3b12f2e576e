//! The transaction in which every consumer commits a batch: its offsets, its events and its dead letters.

mod progress;

use async_trait::async_trait;
use kernel::Fault;
use messaging::consuming::{Batch, Committed, Inbox, OffsetRange, Offsets};
use messaging::dead_letters::LetterState;

pub(crate) use self::progress::read_checkpoint;
use self::progress::read_partition;
use crate::columns::column;
use crate::connection::{Connection, Parameters, USE_INDEXES, Workload};
use crate::{Database, dead_letters, losses};

/// By default PostgreSQL makes a new plan for each batch. That takes longer than a small batch itself.
const KEEP_PLANS: &str = "SET LOCAL plan_cache_mode = force_generic_plan;";

/// The part of the transaction that differs from one consumer to another.
#[async_trait]
pub(crate) trait Apply: Sized + Send + Sync {
    /// Inserts the events' dedupe keys, applies the events that are new, and returns their number.
    ///
    /// An implementation must take its locks in sorted order. It must also name its `ON CONFLICT` target,
    /// so that it fails while a restore has loaded a table's rows but has not yet created its unique key.
    async fn apply(transaction: &Connection, events: &[Self]) -> Result<usize, Fault>;
}

#[async_trait]
impl<Event: Apply> Inbox<Event> for Database {
    async fn commit(&self, batch: Batch<'_, Event>) -> Result<Committed, Fault> {
        let mut transaction = match begin_batch(self, &batch).await? {
            Ok(transaction) => transaction,
            Err(refusal) => return Ok(refusal),
        };
        let new = if batch.events.is_empty() { 0 } else { Event::apply(&transaction, batch.events).await? };
        if !batch.letters.is_empty() {
            dead_letters::record(&transaction, batch.consumer, batch.letters).await?;
        }
        transaction.commit().await?;
        Ok(Committed::Applied { new })
    }
}

/// Begins a batch's transaction and moves its offsets, or says why the batch must not be applied.
pub(crate) async fn begin_batch<Event>(
    database: &Database,
    batch: &Batch<'_, Event>,
) -> Result<Result<Connection, Committed>, Fault> {
    let transaction = database.transaction_with(Workload::Step, &[KEEP_PLANS, USE_INDEXES].concat()).await?;
    losses::add_expired(&transaction, batch.consumer, batch.ranges).await?;
    let to_search = batch.ranges.iter().filter(|_| batch.may_have_discarded);
    let to_search = to_search.map(|range| (range.partition.clone(), range.from..range.next)).collect();
    let (behind, discarded) = tokio::try_join!(
        advance_offsets(&transaction, batch.consumer, batch.ranges),
        progress::letters_in(&transaction, batch.consumer, &to_search, &[LetterState::Discarded]),
    )?;
    if !behind.is_empty() {
        return Ok(Err(Committed::Behind(behind)));
    }
    Ok(if discarded.is_empty() { Ok(transaction) } else { Err(Committed::HasDiscarded(discarded)) })
}

/// Stores the new offsets. Returns the old offsets that were lower than the start of their range.
async fn advance_offsets(
    transaction: &Connection,
    consumer: &str,
    ranges: &[OffsetRange],
) -> Result<Offsets, Fault> {
    let values: Parameters = &[
        &consumer,
        &column(ranges, |range| &*range.partition.topic),
        &column(ranges, |range| range.partition.index),
        &column(ranges, |range| range.from),
        &column(ranges, |range| range.next),
        &column(ranges, |range| range.last_record.map(|record| record.offset)),
        &column(ranges, |range| range.last_record.map(|record| record.hash)),
        &column(ranges, |range| range.log_has_changed),
        &usecases::consumers::upstream_of(consumer),
    ];
    let rows = transaction.query(include_str!("advance.sql"), values).await?;
    Ok(rows.iter().map(|row| (read_partition(row), row.get("stored_offset"))).collect())
}
