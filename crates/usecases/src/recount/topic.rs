//! Stages the views of the topic, for a rebuild or for a void by user or session.

use std::collections::HashMap;

use contracts::Fields;
use domain_views::Limits;
use kernel::Fault;
use messaging::clock::Clock;
use messaging::consuming::{Consumer, TopicHistory, TopicReader};
use telemetry::Progress;

use super::{CounterComparison, Source, Sources, StagedView};
use crate::views::read_view;

pub struct ViewTopic<'a> {
    /// The consumer that counts views. Records whose dead letter is open or discarded are skipped.
    pub consumer: &'a Consumer,
    pub reader: &'a dyn TopicReader,
    pub clock: &'a dyn Clock,
    /// For the records that the consumer has passed. It has counted them, perhaps under a higher limit than today's.
    pub past_limits: Limits,
    /// For the others.
    pub limits: Limits,
}

impl ViewTopic<'_> {
    pub(crate) async fn stage(
        &self,
        session: &mut dyn CounterComparison,
        source_of: impl Fn(&Fields<'_>) -> Source,
        progress: &dyn Progress,
    ) -> Result<Sources, Fault> {
        let checkpoints = self.consumer.checkpoints().await?;
        let topic = self.consumer.topics[0].clone();
        let mut history = TopicHistory::open(self.consumer, self.reader, topic, progress).await?;
        let mut sources = Sources::default();
        // Only timestamps can order two partitions. Within one, they must not go back.
        let mut latest_timestamps = HashMap::new();

        while let Some(records) = history.next().await? {
            let now = self.clock.now();
            let mut staged = Vec::with_capacity(records.len());
            for record in &records {
                let latest = latest_timestamps.entry(record.partition.index).or_insert(record.timestamp);
                *latest = record.timestamp.max(*latest);
                let is_passed = checkpoints
                    .get(&record.partition)
                    .is_some_and(|stored| record.offset < stored.next_offset);
                let limits = if is_passed { &self.past_limits } else { &self.limits };
                if let Ok(fields) = Fields::parse(record.value.as_deref())
                    && let Ok(view) = read_view(&fields, limits, now)
                {
                    staged.push(StagedView { view, source: source_of(&fields), sent_order: *latest });
                }
            }
            sources.poison += (records.len() - staged.len()) as u64;
            session.stage(&staged).await?;
        }
        Ok(Sources {
            topic_records: history.read,
            set_aside: history.skipped,
            deleted_from_topic: history.deleted,
            is_topic_whole: history.is_whole(&self.consumer.checkpoints().await?).await?,
            ..sources
        })
    }
}
