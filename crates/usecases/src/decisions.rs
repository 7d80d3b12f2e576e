//! Keeps the [decisions](DecisionCopy) in the database and their copies on Kafka the same.
//!
//! The transaction that decides also stores the decision, and appends its copy to the outbox. The consumer `decisions`
//! reads every copy back. One that the database lacks is *lost*, until the [`decision_keeper`] has applied it again.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use contracts::{DecisionCopy, DecisionKey, Fields};
use futures_util::TryStreamExt;
use kernel::Fault;
use messaging::backlog::LagReader;
use messaging::clock::{Clock, SystemClock};
use messaging::consuming::{CatchUp, Decoder, Poison, Record};
use messaging::periodic::periodic;
use messaging::worker::Worker;
use time::OffsetDateTime;

use crate::consumers::{DECISIONS, MAX_DECISIONS_PER_BATCH};

#[async_trait]
pub trait DecisionStore: Send + Sync {
    /// Appends up to `limit` decisions that have no copy to the outbox, and returns their number. None has a copy
    /// after the topic has lost records.
    async fn copy_decisions(&self, limit: usize) -> Result<usize, Fault>;

    /// Some of the lost decisions. An adjustment is represented by its first part.
    async fn lost_decisions(&self, limit: usize) -> Result<Vec<DecisionCopy>, Fault>;

    /// Applies each one that need not wait, in a transaction of its own, and returns their number. `caught_up_at`
    /// tells it when a missing part will never come.
    async fn restore(
        &self,
        lost: &[DecisionCopy],
        caught_up_at: Option<OffsetDateTime>,
    ) -> Result<usize, Fault>;

    /// How many adjustments and undoings the counters do not show, among those that were read back and the `unread` ones.
    async fn count_lost_adjustments(&self, unread: &[DecisionKey]) -> Result<i64, Fault>;
}

pub struct DecisionDecoder;

impl Decoder for DecisionDecoder {
    type Event = DecisionCopy;

    const MAKES_DEAD_LETTERS: bool = false;

    fn decode(&self, record: &Record, _fields: &Fields<'_>) -> Result<DecisionCopy, Poison> {
        read_copy(record).ok_or_else(|| Poison::malformed("it is not the copy of a decision".into()))
    }
}

fn read_copy(record: &Record) -> Option<DecisionCopy> {
    DecisionCopy::parse(record.value.as_deref()?)
}

/// `catch_up` follows the consumer `decisions`.
pub fn decision_keeper(store: Arc<dyn DecisionStore>, catch_up: CatchUp) -> impl Worker {
    periodic(Duration::from_secs(1), MAX_DECISIONS_PER_BATCH, catch_up, move |catch_up, limit| {
        let store = store.clone();
        Box::pin(async move {
            let has_more_to_copy = store.copy_decisions(limit).await? == limit;
            let lost = store.lost_decisions(MAX_DECISIONS_PER_BATCH).await?;
            if lost.is_empty() {
                return Ok(has_more_to_copy);
            }
            let restored = store.restore(&lost, catch_up.check(SystemClock.now()).await?).await?;
            Ok(has_more_to_copy || restored > 0)
        })
    })
}

/// The copies that no instance has read yet, as right after a restore.
pub(crate) async fn unread_copies(reader: &LagReader) -> Result<Vec<DecisionKey>, Fault> {
    let mut keys = Vec::new();
    let mut stream = reader.unread_records(DECISIONS).await?;
    while let Some(records) = stream.try_next().await? {
        keys.extend(records.iter().filter_map(read_copy).map(|copy| copy.key()));
    }
    Ok(keys)
}
