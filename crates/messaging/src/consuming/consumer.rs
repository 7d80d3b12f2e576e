use std::sync::Arc;

use kernel::Fault;
use time::Duration;

use super::RecordId;
use super::{
    BatchHandler, BatchOutcome, Checkpoints, ConsumerProgress, Handled, OpenBatch, Record, RecordSource,
    TopicReader,
};

/// Everything that differs from one consumer to the next. Each has its own group, offsets, dedupe keys
/// and dead letters.
#[derive(Clone)]
pub struct TopicConsumer {
    /// It names the group, and is stored with the offsets and the dead letters.
    pub name: &'static str,
    /// The role that runs it. Most consumers have one of their own, with their name.
    pub role: &'static str,
    /// The topics that it reads, with their prefix.
    pub topics: Vec<Arc<str>>,
    /// It promises to apply an event within this time after the change.
    pub freshness: Duration,
    /// The name of a consumer with the same topics. This one gets a record only after that one has applied it.
    pub follows: Option<&'static str>,
    /// Whether it may be added to an old installation. What had expired by then was never its to lose.
    pub may_join_late: bool,
    /// The most records that one transaction applies.
    pub max_batch: usize,
    /// Whether its store wants few and large writes. Its lanes then gather even without a backlog.
    pub is_paced: bool,
    /// Its decoder and its store, as [`handler`](super::handler) joins them.
    pub handler: Arc<dyn BatchHandler>,
    pub progress: Arc<dyn ConsumerProgress>,
}

impl TopicConsumer {
    pub async fn checkpoints(&self) -> Result<Checkpoints, Fault> {
        self.progress.checkpoints(self.name).await
    }

    /// For a command that can do without the topic. It warns about one that does not exist.
    pub async fn has_topics(&self, reader: &dyn TopicReader) -> Result<bool, Fault> {
        let missing = reader.survey(&self.topics).await?.missing;
        missing
            .iter()
            .for_each(|topic| tracing::warn!(%topic, "the topic does not exist, so nothing is read from it"));
        Ok(missing.is_empty())
    }

    /// Removes the records whose dead letter is open or discarded. A follower has no letters of its own, and
    /// goes by those of its upstream.
    pub(super) async fn remove_dead_letters(&self, records: &mut Vec<Record>) -> Result<(), Fault> {
        if !records.is_empty() {
            let unapplied = self.progress.unapplied_among(self.follows.unwrap_or(self.name), records).await?;
            records.retain(|record| unapplied.is_empty() || !unapplied.contains(&RecordId::of(record)));
        }
        Ok(())
    }

    /// A new batch with these records. Nothing is written yet.
    pub fn decode(&self, records: &[Record]) -> Box<dyn OpenBatch> {
        let mut batch = self.handler.clone().begin(self.name);
        batch.add(records);
        batch
    }

    /// Handles records that were read outside the group, as in a replay. No offset moves.
    pub async fn handle_without_offsets(&self, records: &[Record]) -> Result<Handled, Fault> {
        match self.decode(records).commit(&[], RecordSource::InMemory(records)).await? {
            BatchOutcome::Handled(handled) => Ok(handled),
            BatchOutcome::Behind(_) => unreachable!("the batch checks no offset"),
        }
    }
}
