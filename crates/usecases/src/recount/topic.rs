//! Stages the views of the topic, for a rebuild or for a void by user or session.

use std::collections::HashMap;
use std::sync::Arc;

use contracts::Fields;
use domain_views::{CounterComparison, StagedView, ViewSource};
use kernel::Fault;
use messaging::clock::Clock;
use messaging::consuming::{TopicConsumer, TopicHistory, TopicReader};
use telemetry::Progress;

use super::Sources;
use crate::settings::CommandLimits;
use crate::views::read_view;

pub struct ViewTopic {
    /// The consumer that counts views. Records whose dead letter is open or discarded are skipped.
    pub consumer: TopicConsumer,
    pub reader: Arc<dyn TopicReader>,
    pub clock: Arc<dyn Clock>,
    pub limits: CommandLimits,
}

impl ViewTopic {
    pub(crate) async fn stage(
        &self,
        run: &mut dyn CounterComparison,
        source_of: impl Fn(&Fields<'_>) -> ViewSource,
        progress: &dyn Progress,
    ) -> Result<Sources, Fault> {
        let checkpoints = self.consumer.checkpoints().await?;
        let topic = self.consumer.topics[0].clone();
        let mut history = TopicHistory::open(&self.consumer, &*self.reader, topic, progress).await?;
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
                let limits = if is_passed { &self.limits.past } else { &self.limits.current };
                if let Ok(fields) = Fields::parse(record.value.as_deref())
                    && let Ok(view) = read_view(&fields, limits, now)
                {
                    staged.push(StagedView {
                        view,
                        source: source_of(&fields),
                        sent_order: *latest,
                        is_unread: !is_passed,
                    });
                }
            }
            sources.poison += (records.len() - staged.len()) as u64;
            run.stage(&staged).await?;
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
